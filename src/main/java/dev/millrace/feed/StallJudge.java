package dev.millrace.feed;

import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import dev.millrace.change.Obstacle;
import dev.millrace.config.ConnectorUri;
import dev.millrace.config.FeedConfig;
import dev.millrace.config.Host;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decides from one sample a tick whether a run has stalled: work outstanding, and no progress for five seconds. It
 * needs no timeout of any client, so a call that hangs for good is seen like any other.
 */
final class StallJudge {

    static final Duration STALL = Duration.ofSeconds(5);

    private final FeedConfig config;
    private Sample previous = new Sample(0, false, 0, true, Optional.empty());
    private long sinkMovedAt;
    private long sourceMovedAt;
    private long holdupBeganAt;

    StallJudge(FeedConfig config, long nanos) {
        this.config = config;
        this.sinkMovedAt = nanos;
        this.sourceMovedAt = nanos;
        this.holdupBeganAt = nanos;
    }

    /** The cause of the stall, if there is one. */
    Optional<FeedException> judge(Sample sample, long nanos) {
        if (!sample.inFlight() || !previous.inFlight() || sample.acknowledged() != previous.acknowledged()) {
            sinkMovedAt = nanos;
        }
        if (!sample.reading() || sample.signsOfLife() != previous.signsOfLife()) {
            sourceMovedAt = nanos;
        }
        if (sample.obstacle() == null || !sample.obstacle().equals(previous.obstacle())) {
            holdupBeganAt = nanos;
        }
        previous = sample;
        Duration foundLate = sample.holdup().map(FeedException::age).orElse(Duration.ZERO);
        if (foundLate.compareTo(STALL) >= 0 || hasLasted(sinkMovedAt, nanos) || hasLasted(holdupBeganAt, nanos)) {
            return sample.holdup().or(() -> Optional.of(silent(Obstacle.Kind.TARGET, "sink", config.sink())));
        }
        return hasLasted(sourceMovedAt, nanos)
                ? Optional.of(silent(Obstacle.Kind.SOURCE, "source", config.source()))
                : Optional.empty();
    }

    static boolean hasLasted(long since, long nanos) {
        return nanos - since >= STALL.toNanos();
    }

    private static FeedException silent(Obstacle.Kind kind, String role, ConnectorUri uri) {
        String hosts = uri.hosts().stream().map(Host::toString).collect(Collectors.joining(","));
        return FeedException.retriable(
                ErrorCode.STALLED,
                new Obstacle(kind, hosts),
                "The %s at %s has not answered for %d s or more.".formatted(role, hosts, STALL.toSeconds()),
                "Check that server and the network to it. The feed goes on by itself once it answers.");
    }

    /**
     * A run's counters at one moment.
     *
     * @param acknowledged batches in the acknowledged prefix
     * @param reading whether the source is expected to show signs of life, which it is not while it waits for budget
     */
    record Sample(
            long acknowledged, boolean inFlight, long signsOfLife, boolean reading, Optional<FeedException> holdup) {

        @Nullable
        Obstacle obstacle() {
            return holdup.flatMap(FeedException::obstacle).orElse(null);
        }
    }
}
