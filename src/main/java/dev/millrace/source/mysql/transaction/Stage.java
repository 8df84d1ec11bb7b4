package dev.millrace.source.mysql.transaction;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The events of one undecided transaction: in memory while they fit there, and then all of them on disk. */
final class Stage implements AutoCloseable {

    private final StagingArea area;
    private final BitSet undone = new BitSet(0);
    private List<Staged> inMemory = new ArrayList<>();
    private long memory;
    private boolean corrupted;
    private @Nullable SpillFile file;

    Stage(StagingArea area) {
        this.area = area;
    }

    void add(Staged event) {
        if (file == null && area.take(event.weight())) {
            memory += event.weight();
            inMemory.add(event);
        } else {
            spill().append(event);
        }
    }

    /** Marks the events from {@code first} and before {@code end} as rolled back. */
    void undo(int first, int end) {
        undone.set(first, end);
    }

    boolean isUndone(Staged event) {
        return undone.get(event.index());
    }

    void markCorrupted() {
        corrupted = true;
    }

    boolean isCorrupted() {
        return corrupted;
    }

    /** It is complete but may wait long, so it leaves memory for the transactions that pass meanwhile. */
    void park() {
        if (file != null || (memory > 0 && area.isHalfFull())) {
            spill().rest();
        }
    }

    void forEach(Consumer<Staged> action) {
        if (file == null) {
            inMemory.forEach(action);
        } else {
            file.forEach(action);
        }
    }

    @Override
    public void close() {
        freeMemory();
        if (file != null) {
            file.close();
        }
    }

    private SpillFile spill() {
        if (file == null) {
            file = new SpillFile(area.spillSpace());
            inMemory.forEach(file::append);
            freeMemory();
        }
        return file;
    }

    private void freeMemory() {
        area.giveBack(memory);
        memory = 0;
        inMemory = List.of();
    }
}
