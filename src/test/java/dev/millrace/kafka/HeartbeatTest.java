package dev.millrace.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.change.Obstacle;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.junit.jupiter.api.Test;
import reactor.core.Disposable;
import reactor.test.scheduler.VirtualTimeScheduler;

class HeartbeatTest {

    private final VirtualTimeScheduler time = VirtualTimeScheduler.create();
    private final ScriptedAdmin admin = new ScriptedAdmin(time);
    private final List<Pulse> pulses = new ArrayList<>();
    private final Disposable heartbeat =
            Heartbeat.of("k:9092", admin, Duration.ofSeconds(5), time).subscribe(pulses::add);

    @Test
    void makesOneRequestPerIntervalUntilItIsStopped() {
        time.advanceTimeBy(Duration.ofSeconds(12));
        heartbeat.dispose();
        time.advanceTimeBy(Duration.ofMinutes(1));

        assertThat(admin.calls("brokers")).extracting(ScriptedAdmin.Call::at).containsExactly(0L, 5_010L, 10_020L);
        assertThat(pulses).hasSize(3).allMatch(Pulse::isReachable);
    }

    @Test
    void keepsTheLastAnswerThroughAnOutageAndTriesSoonerButNeverTwiceAtOnce() {
        time.advanceTimeBy(Duration.ofSeconds(1));
        admin.outage = new TimeoutException("Timed out");
        time.advanceTimeBy(Duration.ofMillis(11_500));

        assertThat(last().failure().obstacle()).contains(new Obstacle(Obstacle.Kind.BROKER, "k:9092"));
        assertThat(last().lastAnswer()).isEqualTo(Instant.ofEpochMilli(10));
        assertThat(pulses.get(1).failure().age()).isEqualTo(Duration.ofSeconds(8));
        assertThat(last().brokers()).containsExactly(ScriptedAdmin.BROKER);

        admin.outage = null;
        time.advanceTimeBy(Duration.ofSeconds(1));

        assertThat(last().isReachable()).isTrue();
        assertThat(admin.calls("brokers"))
                .extracting(ScriptedAdmin.Call::at)
                .containsExactly(0L, 5_010L, 9_010L, 13_010L);
    }

    @Test
    void aRefusedLoginIsFatal() {
        admin.outage = new SaslAuthenticationException("Invalid username or password");
        time.advanceTimeBy(Duration.ofSeconds(6));

        assertThat(last().failure().isRetriable()).isFalse();
        assertThat(last().failure().message()).contains("refused the login");
    }

    private Pulse last() {
        return pulses.get(pulses.size() - 1);
    }
}
