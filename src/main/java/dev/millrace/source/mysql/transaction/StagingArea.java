package dev.millrace.source.mysql.transaction;

import dev.millrace.pipeline.ByteBudget;
import dev.millrace.pipeline.SpillSpace;

/** The memory that one reader's undecided transactions share, and the disk behind it. */
public final class StagingArea {

    private static final long MAX_MEMORY = 8 * 1024 * 1024;
    private static final int SHARE_OF_BUDGET = 4;
    // The budget is told in steps, so a small transaction never takes the node's lock.
    private static final long STEP = 32 * 1024;

    private final ByteBudget budget;
    private final SpillSpace spillSpace;
    private long threshold;
    private long held;
    private long counted;

    public StagingArea(ByteBudget budget, SpillSpace spillSpace) {
        this.budget = budget;
        this.spillSpace = spillSpace;
        this.threshold = threshold();
    }

    SpillSpace spillSpace() {
        return spillSpace;
    }

    /** Takes the bytes if they fit in memory. */
    boolean take(long bytes) {
        boolean fits = held + bytes <= threshold;
        if (fits) {
            add(bytes);
        }
        return fits;
    }

    void giveBack(long bytes) {
        add(-bytes);
    }

    boolean isHalfFull() {
        return held > threshold / 2;
    }

    private void add(long bytes) {
        held += bytes;
        long due = held - held % STEP;
        if (due != counted) {
            budget.stage(due - counted);
            counted = due;
            threshold = threshold();
        }
    }

    private long threshold() {
        return Math.max(STEP * 2, Math.min(MAX_MEMORY, budget.limit() / SHARE_OF_BUDGET));
    }
}
