package dev.millrace.source.mysql.table;

import java.sql.Connection;
import java.sql.SQLException;

/** The source's JDBC connection, which decoding needs only for a new table version or charset. */
public interface Queries {

    /** Blocks, and turns an {@code SQLException} into a {@code FeedException}. The work may be run again. */
    <T> T run(Work<T> work);

    /** Reads from the server, and changes nothing. */
    @FunctionalInterface
    interface Work<T> {
        T apply(Connection connection) throws SQLException;
    }
}
