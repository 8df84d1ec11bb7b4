package dev.millrace.pipeline;

import dev.millrace.change.Checkpoint;
import org.jspecify.annotations.Nullable;

/**
 * Follows batches that are acknowledged in any order, and knows how far the unbroken acknowledged prefix reaches. An
 * acknowledged batch is folded into the one before it, so a batch that waits costs no memory for those that pass it.
 */
public final class AcknowledgedPrefix {

    private Reach reach;
    private @Nullable Pending newest;

    public AcknowledgedPrefix(Checkpoint start) {
        this.reach = new Reach(start, 0, 0, 0);
    }

    /** Registers the next batch. */
    public synchronized Pending add(Checkpoint end, long rows, long bytes) {
        var pending = new Pending(new Reach(end, 1, rows, bytes), newest);
        if (newest != null) {
            newest.next = pending;
        }
        newest = pending;
        return pending;
    }

    /** To be called once for each batch. */
    public synchronized void acknowledge(Pending pending) {
        Pending previous = pending.previous;
        Pending next = pending.next;
        if (previous == null) {
            reach = reach.followedBy(pending.covers);
        } else {
            previous.covers = previous.covers.followedBy(pending.covers);
            previous.next = next;
        }
        if (next == null) {
            newest = previous;
        } else {
            next.previous = previous;
        }
    }

    public synchronized Reach reach() {
        return reach;
    }

    public synchronized boolean nothingPending() {
        return newest == null;
    }

    /** A stretch of batches: the checkpoint at its end, and what it holds. */
    public record Reach(Checkpoint checkpoint, long batches, long rows, long bytes) {

        Reach followedBy(Reach later) {
            return new Reach(later.checkpoint, batches + later.batches, rows + later.rows, bytes + later.bytes);
        }
    }

    /** A batch that is not yet acknowledged, together with the acknowledged ones that follow it. */
    public static final class Pending {

        private Reach covers;
        private @Nullable Pending previous;
        private @Nullable Pending next;

        private Pending(Reach covers, @Nullable Pending previous) {
            this.covers = covers;
            this.previous = previous;
        }
    }
}
