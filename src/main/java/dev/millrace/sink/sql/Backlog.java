package dev.millrace.sink.sql;

import static java.util.Objects.requireNonNullElse;

import dev.millrace.change.FeedException;
import dev.millrace.change.SchemaChange;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The pieces that are not yet committed, oldest first. The feed's budget bounds them. */
final class Backlog {

    // Those that the open transaction has taken, and those that wait.
    private final Deque<Piece> taken = new ArrayDeque<>();
    private final Deque<Piece> waiting = new ArrayDeque<>();
    private long waitingChanges;
    private @Nullable FeedException failure;

    void add(List<Piece> pieces) {
        FeedException refused;
        synchronized (this) {
            refused = failure;
            if (refused == null) {
                waiting.addAll(pieces);
                pieces.forEach(piece -> waitingChanges += piece.changes().size());
                notifyAll();
                return;
            }
        }
        pieces.get(0).done().completeExceptionally(refused);
    }

    /** Returns whether a piece waits. It may return early. */
    @SuppressWarnings("WaitNotInLoop") // The writer's loop is the loop.
    synchronized boolean await(Duration limit) throws InterruptedException {
        if (waiting.isEmpty()) {
            wait(limit.toMillis());
        }
        return !waiting.isEmpty();
    }

    /** The next piece, if it is DDL. */
    synchronized Optional<SchemaChange> nextDdl() {
        return Optional.ofNullable(waiting.peek()).flatMap(Piece::ddl);
    }

    /** What to take next: at least one piece and at most {@code pieces}, up to DDL or about so many rows. */
    synchronized List<Piece> peek(int rows, int pieces) {
        var slice = new ArrayList<Piece>();
        int count = 0;
        for (Piece piece : waiting) {
            count += piece.changes().size();
            if (slice.size() == pieces
                    || (!slice.isEmpty() && (count > rows || piece.ddl().isPresent()))) {
                break;
            }
            slice.add(piece);
        }
        return slice;
    }

    synchronized void take(int pieces) {
        if (failure != null) {
            throw failure;
        }
        for (int count = 0; count < pieces; count++) {
            Piece piece = waiting.remove();
            waitingChanges -= piece.changes().size();
            taken.add(piece);
        }
    }

    synchronized List<Piece> taken() {
        return List.copyOf(taken);
    }

    synchronized long waitingChanges() {
        return waitingChanges;
    }

    /** The transaction has rolled back. */
    synchronized void putBack() {
        while (!taken.isEmpty()) {
            Piece piece = taken.removeLast();
            waitingChanges += piece.changes().size();
            waiting.addFirst(piece);
        }
    }

    /** The transaction has committed. */
    void acknowledge() {
        List<Piece> committed;
        synchronized (this) {
            committed = taken();
            taken.clear();
        }
        committed.stream().filter(Piece::last).forEach(piece -> piece.done().complete(null));
    }

    /** Fails every piece, and all that come later. */
    void fail(FeedException cause) {
        List<Piece> abandoned;
        synchronized (this) {
            failure = requireNonNullElse(failure, cause);
            abandoned = Stream.concat(taken.stream(), waiting.stream()).toList();
            taken.clear();
            waiting.clear();
        }
        abandoned.forEach(piece -> piece.done().completeExceptionally(cause));
    }
}
