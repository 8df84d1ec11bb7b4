package dev.millrace.sink.sql;

import static java.util.Objects.requireNonNull;

import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import dev.millrace.change.Obstacle;
import java.time.Duration;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Follows the target's latency. It says how many rows to send at a time, so that a statement takes about a second at
 * most, and whether the target holds the feed up. The writer's thread changes it, and any thread may ask for the holdup.
 */
final class Pace {

    static final int MAX_ROWS = 1_000;

    private static final int FIRST_ROWS = 125;
    private static final int MIN_ROWS = 10;
    private static final long SECOND = Duration.ofSeconds(1).toNanos();

    private final Obstacle target;
    private final LongSupplier nanos;
    private int rows = FIRST_ROWS;
    private volatile @Nullable Wait wait;
    private volatile @Nullable String struggle;

    private record Wait(String what, long since) {}

    Pace(Obstacle target, LongSupplier nanos) {
        this.target = target;
        this.nanos = nanos;
    }

    int rows() {
        return rows;
    }

    /** {@code what} completes "The target has not ...". */
    void begin(String what) {
        wait = new Wait(what, nanos.getAsLong());
    }

    /** The rows of the last {@link #begin} are written, and {@code behind} more wait. */
    void wrote(int written, long behind) {
        long took = Math.max(1, nanos.getAsLong() - requireNonNull(wait).since());
        long perSecond = written * SECOND / took;
        // A few rows take as long as a round trip, which says nothing of how long many would.
        if (took > SECOND || perSecond > rows) {
            rows = (int) Math.max(MIN_ROWS, Math.min(perSecond, Math.min(MAX_ROWS, 2L * rows)));
        }
        struggle = perSecond < MAX_ROWS && behind > perSecond
                ? "takes only about %d rows a second".formatted(perSecond)
                : null;
    }

    /** A lock was not granted, or the transaction lost a deadlock. */
    void blocked() {
        rows = Math.max(MIN_ROWS, rows / 2);
        struggle = "has locked a table or row that the feed must write";
    }

    /** Nothing is asked of the target. */
    void rest() {
        wait = null;
        struggle = null;
    }

    Optional<FeedException> holdup() {
        Wait current = wait;
        String state = struggle;
        if (state == null && current != null && nanos.getAsLong() - current.since() > SECOND) {
            state = "has not " + current.what();
        }
        return Optional.ofNullable(state)
                .map(
                        text -> FeedException.retriable(
                                ErrorCode.STALLED,
                                target,
                                "The target at %s %s.".formatted(target.name(), text),
                                "Look for locks, load and slow triggers there. The feed goes on as fast as the target lets it."));
    }
}
