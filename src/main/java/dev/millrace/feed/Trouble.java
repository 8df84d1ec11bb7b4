package dev.millrace.feed;

import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import dev.millrace.change.Obstacle;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What is wrong with a running feed, and since when: a failure that it is retrying, a stall, or a mere wait. */
final class Trouble {

    private static final int TICKS_TO_TRUST_A_SOURCE = 4;

    private final FeedServices services;
    private @Nullable FeedException retrying;
    private @Nullable FeedException cause;
    private @Nullable FeedError warning;
    private @Nullable WaitingOn waitingOn;
    private long warningSince;
    private long signsOfLife;
    private int livelyTicks;

    Trouble(FeedServices services) {
        this.services = services;
    }

    /** The warning lasts until {@link #recovered}, so it does not flicker with each new attempt. */
    void retrying(FeedException failure) {
        retrying = failure;
        signsOfLife = 0;
        livelyTicks = 0;
        observe(Optional.empty(), null);
    }

    void recovered() {
        retrying = null;
    }

    /** A source that keeps answering has recovered, though it may read for long before the checkpoint can move. */
    void sourceSampled(long signs) {
        livelyTicks = signs > signsOfLife ? livelyTicks + 1 : 0;
        signsOfLife = signs;
        if (livelyTicks >= TICKS_TO_TRUST_A_SOURCE && retrying != null && kindOf(retrying) == Obstacle.Kind.SOURCE) {
            recovered();
        }
    }

    void clear() {
        recovered();
        observe(Optional.empty(), null);
    }

    /**
     * Takes in what a tick has seen.
     *
     * @param wait what the feed waits for, though not yet for long enough to be a stall
     */
    void observe(Optional<FeedException> stall, @Nullable Obstacle wait) {
        Instant now = services.now();
        FeedException next = stall.filter(this::saysMoreThanTheFailure).orElse(retrying);
        if (cause == null) {
            warningSince = services.nanos();
        }
        if (next == null) {
            warning = null;
        } else if (warning == null || !warning.message().equals(next.message())) {
            warning = FeedError.of(next, now);
        }
        cause = next;
        Obstacle obstacle = next == null ? wait : next.obstacle().orElse(wait);
        if (obstacle == null) {
            waitingOn = null;
        } else if (waitingOn == null || !waitingOn.obstacle().equals(obstacle)) {
            waitingOn = new WaitingOn(obstacle, now);
        }
    }

    /** The failure that ends a feed which has been in warning for {@code limit}. */
    Optional<FeedException> outlasts(@Nullable Duration limit) {
        if (cause == null || limit == null || services.nanos() - warningSince < limit.toNanos()) {
            return Optional.empty();
        }
        return Optional.of(FeedException.fatal(
                ErrorCode.UNRETRYABLE,
                "The feed was held up for longer than changefeed_error_stuck_duration. " + cause.message(),
                cause.remedy() + " Then resume the feed."));
    }

    @Nullable
    FeedError warning() {
        return warning;
    }

    @Nullable
    WaitingOn waitingOn() {
        return waitingOn;
    }

    // "No answer" from the server that has just given a real error adds nothing to that error.
    private boolean saysMoreThanTheFailure(FeedException stall) {
        return retrying == null || stall.code() != ErrorCode.STALLED || kindOf(stall) != kindOf(retrying);
    }

    private static Obstacle.@Nullable Kind kindOf(FeedException failure) {
        return failure.obstacle().map(Obstacle::kind).orElse(null);
    }
}
