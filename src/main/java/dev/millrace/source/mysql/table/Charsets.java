package dev.millrace.source.mysql.table;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;

/** Finds the charset of a collation id. The ids differ between servers and releases, so the server is asked. */
final class Charsets {

    private static final String COLLATIONS = """
            SELECT c.ID, s.CHARACTER_SET_NAME, s.MAXLEN
            FROM information_schema.%s c JOIN information_schema.CHARACTER_SETS s USING (CHARACTER_SET_NAME)
            WHERE c.ID IS NOT NULL""";

    private record Listed(String name, int maxBytes) {}

    private final Queries queries;
    private final Map<Integer, Listed> listed = new HashMap<>();
    private final Map<Listed, ServerCharset> loaded = new HashMap<>();

    Charsets(Queries queries) {
        this.queries = queries;
    }

    ServerCharset of(int collation) {
        if (listed.isEmpty()) {
            listed.putAll(queries.run(Charsets::list));
        }
        Listed charset = listed.get(collation);
        if (charset == null) {
            throw Undecodable.because(
                    "The log names the collation %d, which the server does not list.".formatted(collation),
                    Undecodable.SKIP_OR_EXCLUDE);
        }
        return loaded.computeIfAbsent(charset, key -> new ServerCharset(key.name(), key.maxBytes(), transcoder(key)));
    }

    private Transcoder transcoder(Listed charset) {
        return switch (charset.name()) {
            case "binary", "utf8", "utf8mb3", "utf8mb4" -> Transcoder.COPY;
            case "ucs2" -> WideUnicode.UCS2;
            case "utf16" -> WideUnicode.UTF16;
            case "utf16le" -> WideUnicode.UTF16LE;
            case "utf32" -> WideUnicode.UTF32;
            default -> queries.run(connection -> new CodeTable(connection, charset.name(), charset.maxBytes()));
        };
    }

    // From MariaDB 10.10 on, COLLATIONS lacks the ids of the newer collations, and another table has them all.
    private static Map<Integer, Listed> list(Connection connection) throws SQLException {
        boolean hasIds;
        try (Statement statement = connection.createStatement();
                ResultSet column = statement.executeQuery(
                        "SHOW COLUMNS FROM information_schema.COLLATION_CHARACTER_SET_APPLICABILITY LIKE 'ID'")) {
            hasIds = column.next();
        }
        var collations = new HashMap<Integer, Listed>();
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(
                        COLLATIONS.formatted(hasIds ? "COLLATION_CHARACTER_SET_APPLICABILITY" : "COLLATIONS"))) {
            while (rows.next()) {
                collations.put(rows.getInt(1), new Listed(rows.getString(2), rows.getInt(3)));
            }
        }
        return collations;
    }
}
