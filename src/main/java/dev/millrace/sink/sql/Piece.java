package dev.millrace.sink.sql;

import dev.millrace.change.Batch;
import dev.millrace.change.Change;
import dev.millrace.change.Checkpoint;
import dev.millrace.change.Commit;
import dev.millrace.change.SchemaChange;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A part of a batch that holds only rows, or one DDL statement. The target commits a piece whole or not at all.
 *
 * @param end the checkpoint once it is applied; null where the source gives none for a place inside a batch
 * @param bytes of the feed's budget, which its commit gives back
 * @param done the batch's result, which its last piece completes
 */
record Piece(List<Change> changes, @Nullable Checkpoint end, long bytes, CompletableFuture<Void> done, boolean last) {

    /** MySQL commits before and after any DDL, so the rows before a statement need a checkpoint of their own. */
    static List<Piece> split(Batch batch, CompletableFuture<Void> done) {
        List<Change> changes = batch.changes();
        var pieces = new ArrayList<Piece>(1);
        int from = 0;
        for (int at = 1; at < changes.size(); at++) {
            if (changes.get(at) instanceof SchemaChange || changes.get(at - 1) instanceof SchemaChange) {
                pieces.add(new Piece(changes.subList(from, at), before(changes.get(at)), 0, done, false));
                from = at;
            }
        }
        pieces.add(new Piece(changes.subList(from, changes.size()), batch.end(), batch.bytes(), done, true));
        return pieces;
    }

    Optional<SchemaChange> ddl() {
        return !changes.isEmpty() && changes.get(0) instanceof SchemaChange ddl ? Optional.of(ddl) : Optional.empty();
    }

    private static @Nullable Checkpoint before(Change change) {
        Commit commit = change.commit();
        return commit.origin() == null ? new Checkpoint(commit.start(), commit.ts() - 1) : null;
    }
}
