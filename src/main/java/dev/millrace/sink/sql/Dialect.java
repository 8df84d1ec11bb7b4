package dev.millrace.sink.sql;

import dev.millrace.change.ColumnType;
import dev.millrace.change.Row;
import dev.millrace.change.TableName;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What differs between PostgreSQL and MySQL, on one session. */
interface Dialect {

    /** The comment that marks a table as one whose columns the sink may widen as it sees fit. */
    String OWN_TABLE = "Created by Millrace";

    /**
     * A column to make.
     *
     * @param fill its default, as the only value of a row
     */
    record NewColumn(String name, ColumnType type, @Nullable Row fill) {}

    Engine engine();

    Session session();

    RowStatements rows();

    /** Throws a fatal {@link FeedException} if the name belongs to something that cannot be written safely. */
    Optional<TargetTable> describe(TableName name) throws SQLException;

    boolean hasTables(String schema) throws SQLException;

    /** The column that this server would be given for a type from {@link Types}. */
    TargetColumn column(String name, ColumnType type);

    /** Creates the schema too, if it is missing. */
    void create(TableName name, List<NewColumn> columns, List<Integer> key) throws SQLException;

    void add(TargetTable table, NewColumn column) throws SQLException;

    void widen(TargetTable table, TargetColumn column, ColumnType type) throws SQLException;

    void rename(TableName from, TableName to) throws SQLException;

    /** Tells this server and database from any other, by whatever address it is reached. */
    String identity() throws SQLException;

    /** Reports what is wrong with the server as a whole. */
    void checkServer(Findings findings) throws SQLException;

    /** The statement that would grant what the user lacks to write the table, or to create it. */
    Optional<String> missingGrant(TableName name, boolean exists) throws SQLException;
}
