package dev.millrace.support.mysql;

import java.util.List;

/** A database server on which a test runs statements as the administrator. */
public interface SqlServer {

    SqlSession session();

    /** Runs the statements in one new session. */
    default void execute(String... statements) {
        try (SqlSession session = session()) {
            session.execute(statements);
        }
    }

    default List<List<String>> query(String sql) {
        try (SqlSession session = session()) {
            return session.query(sql);
        }
    }

    /** The first column of the first row. */
    default String value(String sql) {
        return query(sql).get(0).get(0);
    }
}
