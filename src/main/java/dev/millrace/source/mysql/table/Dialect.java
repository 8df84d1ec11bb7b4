package dev.millrace.source.mysql.table;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.regex.Pattern;

/**
 * Which columns a server counts in the lists of a table map. Nothing in the map says so, and one wrong guess would
 * give every later column its neighbour's sign or charset.
 */
record Dialect(boolean mariaDb, String version) {

    private static final Pattern BEFORE_MYSQL_8_0_22 = Pattern.compile("8\\.0\\.(1?[0-9]|2[01])\\b");

    static Dialect read(boolean mariaDb, Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet version = statement.executeQuery("SELECT VERSION()")) {
            version.next();
            return new Dialect(mariaDb, version.getString(1));
        }
    }

    boolean hasSign(LogType type) {
        return switch (type) {
            case TINY, SHORT, INT24, LONG, LONGLONG, FLOAT, DOUBLE, DECIMAL -> true;
            case YEAR -> !BEFORE_MYSQL_8_0_22.matcher(version).lookingAt();
            default -> false;
        };
    }

    /** ENUM and SET have a list of their own. */
    boolean hasCharset(LogType type) {
        return switch (type) {
            case STRING, VARCHAR, VARCHAR_COMPRESSED, BLOB, BLOB_COMPRESSED, VECTOR -> true;
            case GEOMETRY -> mariaDb;
            default -> false;
        };
    }
}
