package dev.millrace.sink.sql;

import dev.millrace.change.Row;
import java.sql.SQLException;
import java.util.List;

/** Writes rows that are in a {@link Binding}'s form, and that fit it. An absent value is never written. */
interface RowStatements {

    /** Inserts rows that all lack the same values. Where the table has a key, a row replaces the one that has it. */
    void upsert(Binding table, List<Row> rows) throws SQLException;

    /** Deletes the rows with these rows' keys. */
    void delete(Binding table, List<Row> rows) throws SQLException;

    /** Whether a row matches in the {@linkplain Binding#identifying identifying} columns. */
    boolean exists(Binding table, Row row) throws SQLException;

    /** Changes one row that matches {@code before}, and returns whether there was one. */
    boolean updateOne(Binding table, Row before, Row after) throws SQLException;

    boolean deleteOne(Binding table, Row row) throws SQLException;

    /** Throws {@link Refusal} if a statement with these rows would be more than the server accepts. */
    default void requireSendable(Row... rows) {}
}
