package dev.millrace.jdbc;

/** Quotes names for SQL, so that any name stays a name. */
public final class Identifiers {

    private Identifiers() {}

    /** For MySQL and MariaDB, in every SQL mode. */
    public static String backquote(String name) {
        return '`' + name.replace("`", "``") + '`';
    }

    /** For PostgreSQL. */
    public static String doubleQuote(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }
}
