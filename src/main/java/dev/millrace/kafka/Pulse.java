package dev.millrace.kafka;

import dev.millrace.change.FeedException;
import java.time.Instant;
import java.util.List;
import org.apache.kafka.common.Node;
import org.jspecify.annotations.Nullable;

/**
 * What the heartbeat last found.
 *
 * @param brokers those of the last answer
 * @param failure null if the last heartbeat was answered
 */
public record Pulse(
        List<Node> brokers,
        @Nullable Instant lastAnswer,
        @Nullable FeedException failure) {

    public boolean isReachable() {
        return failure == null;
    }
}
