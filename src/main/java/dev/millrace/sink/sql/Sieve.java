package dev.millrace.sink.sql;

import dev.millrace.change.RowChange;
import java.sql.SQLException;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;

/** Writes changes in order, and finds by halving those that the target refuses even alone. */
final class Sieve {

    private final Session session;
    private final RowWriter rows;
    // Two changes of a table without a key can be equal, and only one of them refused.
    private final IdentityHashMap<RowChange, Refusal> refused = new IdentityHashMap<>();

    Sieve(Session session, RowWriter rows) {
        this.session = session;
        this.rows = rows;
    }

    /** All other changes are written in the open transaction. */
    IdentityHashMap<RowChange, Refusal> write(List<RowChange> changes) throws SQLException {
        sift(changes);
        return refused;
    }

    private void sift(List<RowChange> changes) throws SQLException {
        Optional<Refusal> refusal = attempt(changes);
        if (refusal.isPresent() && changes.size() == 1) {
            refused.put(changes.get(0), refusal.get());
        } else if (refusal.isPresent()) {
            sift(changes.subList(0, changes.size() / 2));
            sift(changes.subList(changes.size() / 2, changes.size()));
        }
    }

    private Optional<Refusal> attempt(List<RowChange> changes) throws SQLException {
        Optional<Refusal> outcome = Optional.empty();
        session.execute("SAVEPOINT sieve");
        try {
            rows.write(changes);
        } catch (Refusal refusal) {
            session.execute("ROLLBACK TO SAVEPOINT sieve");
            outcome = Optional.of(refusal);
        }
        session.execute("RELEASE SAVEPOINT sieve");
        return outcome;
    }
}
