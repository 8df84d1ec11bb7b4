package dev.millrace.pipeline;

import dev.millrace.change.Batch;
import dev.millrace.change.Change;
import dev.millrace.change.Checkpoint;
import dev.millrace.change.Commit;
import dev.millrace.change.Position;
import dev.millrace.change.Tso;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Turns a database's transactions into batches: it gives each its TSO, takes budget, and stops at the feed's target.
 * It runs on the source's own thread and blocks it; an interrupt ends a wait with an unchecked exception.
 *
 * <p>A TSO depends only on the log and on the stored checkpoint, so a replay gives the same ones. Raising the clock of
 * an idle feed is the one step that the log does not record, so a transaction whose TSO depends on a raise waits until
 * that raise is stored.
 */
public final class LogEmitter {

    private static final long BATCH_BYTES = 256 * 1024;
    private static final long BATCH_OVERHEAD = 512;

    private final SourceContext context;
    private final Consumer<Batch> downstream;
    private final long target;

    private List<Change> changes = new ArrayList<>();
    private long bytes;
    private Checkpoint reached;
    private boolean moved;
    private boolean raised;
    private long openTs;

    public LogEmitter(SourceContext context, Consumer<Batch> downstream) {
        this.context = context;
        this.downstream = downstream;
        this.target = context.config().targetTs() == 0
                ? Long.MAX_VALUE
                : context.config().targetTs();
        this.reached = context.start();
    }

    /**
     * Opens the next transaction. Every transaction of the log passes here, whether or not the feed selects any of it.
     *
     * @param start the position from which this transaction would be read again
     * @return empty if it lies beyond the target, and the feed has {@linkplain #isFinished finished}
     */
    public Optional<Commit> begin(long logTimeMillis, Position start) {
        long previous = reached.ts();
        long logTs = Tso.ofMillis(logTimeMillis);
        if (raised && logTs <= previous) {
            context.stored().any(stored -> stored.ts() >= previous).block();
        }
        raised = false;
        openTs = Math.max(logTs, previous + 1);
        if (openTs > target) {
            advance(new Checkpoint(start, Math.max(target, previous)));
            flush();
            return Optional.empty();
        }
        return Optional.of(new Commit(openTs, start));
    }

    /** Adds a change that is known to be committed. */
    public void add(Change change) {
        changes.add(change);
        bytes += change.weight();
        if (bytes >= BATCH_BYTES) {
            flush();
        }
    }

    /** Closes the open transaction. {@code end} is the position after it. */
    public void commit(Position end) {
        advance(new Checkpoint(end, openTs));
        if (isFinished()) {
            flush();
        }
    }

    /**
     * The source is at the end of its log, outside any transaction.
     *
     * @param clockMillis the source's clock, read before it was known that the log had ended, less the coarseness of
     *     its log's times so that later transactions seldom have to wait for this raise
     */
    public void idle(long clockMillis, Position at) {
        flush();
        long ts = Math.min(Tso.ofMillis(clockMillis), target);
        if (ts > reached.ts() && context.nothingInFlight()) {
            raised = true;
            advance(new Checkpoint(at, ts));
            flush();
        }
    }

    /** Emits what has gathered. A source calls this before a read that may have to wait, and before it fails. */
    public void flush() {
        if (changes.isEmpty() && !moved) {
            return;
        }
        var batch = new Batch(changes, bytes + BATCH_OVERHEAD, reached);
        changes = new ArrayList<>();
        bytes = 0;
        moved = false;
        context.budget().acquire(batch.bytes()).block();
        downstream.accept(batch);
    }

    /** The TSO that the next transaction's will exceed. */
    public long previousTs() {
        return reached.ts();
    }

    /** Whether everything up to the feed's target is emitted, so that the source completes. */
    public boolean isFinished() {
        return reached.ts() >= target;
    }

    private void advance(Checkpoint checkpoint) {
        reached = checkpoint;
        moved = true;
    }
}
