package dev.millrace.kafka.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import dev.millrace.change.Obstacle;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Set;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerToken;
import org.apache.kafka.common.security.oauthbearer.internals.secured.BasicOAuthBearerToken;
import org.junit.jupiter.api.Test;

class TokenCacheTest {

    private long now;
    private FeedException fault;
    private final Queue<Runnable> background = new ArrayDeque<>();
    private final TokenCache cache = new TokenCache(this::issue, () -> Instant.ofEpochMilli(now), background::add);

    @Test
    void aTokenIsReplacedInTheBackgroundHalfwayThroughItsLife() {
        now = 49;
        assertThat(cache.current().value()).isEqualTo("from 0");
        assertThat(background).isEmpty();
        now = 50;
        assertThat(cache.current().value()).isEqualTo("from 0");
        assertThat(cache.current().value()).isEqualTo("from 0");
        assertThat(background).hasSize(1);
        background.remove().run();
        assertThat(cache.current().value()).isEqualTo("from 50");
    }

    @Test
    void anOutageIsBridgedUntilShortlyBeforeTheTokenExpires() {
        fault = FeedException.retriable(
                ErrorCode.KAFKA_CONNECTION, new Obstacle(Obstacle.Kind.BROKER, "id.test"), "Down.", "Wait.");
        now = 89;
        cache.current();
        background.remove().run();
        assertThat(cache.current().value()).isEqualTo("from 0");
        now = 90;
        assertThatThrownBy(cache::current).isSameAs(fault);
    }

    @Test
    void aRefusalIsNotBridged() {
        fault = FeedException.fatal(ErrorCode.KAFKA_CONFIG, "Refused.", "Mend it.");
        now = 50;
        cache.current();
        background.remove().run();
        assertThatThrownBy(cache::current).isSameAs(fault);
    }

    private OAuthBearerToken issue() {
        if (fault != null) {
            throw fault;
        }
        return new BasicOAuthBearerToken("from " + now, Set.of(), now + 100, "client", now);
    }
}
