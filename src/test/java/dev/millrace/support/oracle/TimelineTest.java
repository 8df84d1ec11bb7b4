package dev.millrace.support.oracle;

import static java.time.Instant.ofEpochSecond;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.support.oracle.Timeline.Sample;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class TimelineTest {

    private final Timeline outage = new Timeline(List.of(
            sample("a", 1, "normal", 1),
            sample("b", 1, "normal", 1),
            sample("a", 5, "warning", 2),
            sample("b", 9, "warning", 2),
            sample("a", 21, "normal", 20),
            sample("b", 21, "warning", 2),
            sample("b", 40, "normal", 39)));

    @Test
    void theSlowestFeedSetsEachFigure() {
        assertThat(outage.untilAllWarn(ofEpochSecond(2), "broker")).hasSeconds(7);
        assertThat(outage.untilAllMove(ofEpochSecond(20))).hasSeconds(20);
        assertThat(outage.greatestLag()).hasSeconds(19);
        assertThat(outage.oldestTick()).hasSeconds(40);
        assertThat(outage.latencyP99()).hasMillis(40);
    }

    @Test
    void aWarningMustNameTheCause() {
        assertThatThrownBy(() -> outage.untilAllWarn(ofEpochSecond(2), "topic")).hasMessageContaining("never seen");
    }

    @Test
    void aFeedThatStaysStuckIsFound() {
        assertThatThrownBy(() -> outage.untilAllMove(ofEpochSecond(30))).hasMessageContaining("Feed a was never seen");
    }

    @Test
    void oneFailedSampleOrOneProbeDownIsEnough() {
        var failed = new Timeline(List.of(sample("a", 1, "failed", 1), sample("a", 2, "normal", 2)));

        assertThatThrownBy(failed::assertNeverFailed).hasMessageContaining("A failed feed");
        assertThatThrownBy(failed::assertProbesUp).hasMessageContaining("A probe");
    }

    private static Sample sample(String feed, int second, String state, int checkpoint) {
        return new Sample(
                feed,
                ofEpochSecond(second),
                Duration.ofMillis(second),
                state,
                state.equals("warning") ? "broker" : "",
                ofEpochSecond(0),
                ofEpochSecond(checkpoint),
                !state.equals("failed"));
    }
}
