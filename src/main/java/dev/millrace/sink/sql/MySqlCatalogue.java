package dev.millrace.sink.sql;

import static dev.millrace.jdbc.Identifiers.backquote;
import static java.util.Objects.requireNonNullElse;

import dev.millrace.change.ColumnType;
import dev.millrace.change.DataType;
import dev.millrace.change.TableName;
import dev.millrace.sink.sql.TargetColumn.Trait;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Reads a table's shape from {@code information_schema}, and from its definition what only that shows on both servers. */
final class MySqlCatalogue {

    private static final String OF_TABLE = " WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?";
    private static final String JSON_CHECK = " CHECK (json_valid(";
    private static final Set<String> TEXT_LIKE = Set.of("uuid", "inet4", "inet6");

    private record Head(boolean transactional, boolean own) {}

    private record KeyPart(String index, @Nullable String column) {}

    private MySqlCatalogue() {}

    static Optional<TargetTable> describe(Session session, TableName name) throws SQLException {
        List<String> table = List.of(name.schema(), name.table());
        List<Head> found = session.query(
                "SELECT TRANSACTIONS = 'YES', TABLE_COMMENT FROM information_schema.TABLES"
                        + " LEFT JOIN information_schema.ENGINES USING (ENGINE)" + OF_TABLE,
                table,
                row -> new Head(row.getBoolean(1), Dialect.OWN_TABLE.equals(row.getString(2))));
        if (found.isEmpty()) {
            return Optional.empty();
        }
        Head head = found.get(0);
        if (!head.transactional()) {
            throw TargetTable.unusable(
                    name, "is a view, or has an engine without transactions", "Make it a table with ENGINE=InnoDB.");
        }
        String definition = definition(session, name);
        List<TargetColumn> columns = session.query(
                "SELECT * FROM information_schema.COLUMNS" + OF_TABLE + " ORDER BY ORDINAL_POSITION",
                table,
                row -> column(row, definition));
        List<List<String>> keys = keys(session, table);
        boolean guarded = keys.size() > 1
                || definition.replace(JSON_CHECK, "").contains(" CHECK (")
                || definition.contains("PARTITION BY ")
                || session.finds(
                        "SELECT 1 FROM information_schema.TRIGGERS"
                                + " WHERE EVENT_OBJECT_SCHEMA = ? AND EVENT_OBJECT_TABLE = ?",
                        table);
        // MariaDB opens every table of the schema to answer this, so it is not asked of our own.
        boolean linked = definition.contains(" FOREIGN KEY (")
                || (!head.own()
                        && session.finds(
                                "SELECT 1 FROM information_schema.REFERENTIAL_CONSTRAINTS"
                                        + " WHERE CONSTRAINT_SCHEMA = ? AND REFERENCED_TABLE_NAME = ?",
                                table));
        return Optional.of(new TargetTable(name, head.own(), columns, keys, guarded, linked));
    }

    static String definition(Session session, TableName name) throws SQLException {
        return session.one("SHOW CREATE TABLE " + Engine.MYSQL.quote(name), row -> row.getString(2));
    }

    /** What follows a column's name and type in the table's definition, such as its collation and default. */
    static String attributes(String definition, String column, String sqlType) {
        String line = StringUtils.substringBetween(definition, "\n  " + backquote(column) + " " + sqlType, "\n");
        return StringUtils.stripEnd(requireNonNullElse(line, ""), ",");
    }

    private static List<List<String>> keys(Session session, List<String> table) throws SQLException {
        var keys = new LinkedHashMap<String, List<String>>();
        session.query(
                        "SELECT INDEX_NAME, COLUMN_NAME FROM information_schema.STATISTICS" + OF_TABLE
                                + " AND NON_UNIQUE = 0 ORDER BY INDEX_NAME <> 'PRIMARY', INDEX_NAME, SEQ_IN_INDEX",
                        table,
                        row -> new KeyPart(row.getString(1), row.getString(2)))
                .forEach(part -> keys.computeIfAbsent(part.index(), index -> new ArrayList<>())
                        .add(requireNonNullElse(part.column(), "")));
        return List.copyOf(keys.values());
    }

    private static TargetColumn column(ResultSet row, String definition) throws SQLException {
        String name = row.getString("COLUMN_NAME");
        String dataType = row.getString("DATA_TYPE");
        String sqlType = row.getString("COLUMN_TYPE");
        String extra = row.getString("EXTRA");
        String charset = requireNonNullElse(row.getString("CHARACTER_SET_NAME"), "utf8mb4");
        var traits = EnumSet.of(Trait.FINITE);
        if (extra.matches(".*(VIRTUAL|STORED) GENERATED.*")) {
            traits.add(Trait.GENERATED);
        } else if (row.getString("IS_NULLABLE").equals("NO")) {
            traits.add(Trait.NOT_NULL);
            if (row.getString("COLUMN_DEFAULT") == null && !extra.contains("auto_increment")) {
                traits.add(Trait.REQUIRED);
            }
        }
        Optional<ColumnType> known = MySqlTypes.read(dataType, sqlType, row.getLong("CHARACTER_MAXIMUM_LENGTH"));
        if (known.isEmpty() || !charset.equals("utf8mb4")) {
            traits.add(known.isPresent() || TEXT_LIKE.contains(dataType) ? Trait.PICKY : Trait.UNSUPPORTED);
        }
        ColumnType type = known.orElse(Types.ANY_TEXT);
        if (type.kind() == DataType.JSON) {
            traits.addAll(List.of(Trait.PARSED_JSON, Trait.BINARY_JSON_NUMBERS));
        } else if (attributes(definition, name, sqlType).contains(JSON_CHECK)) {
            type = ColumnType.of(DataType.JSON);
        }
        return new TargetColumn(name, type, sqlType, dataType, traits);
    }
}
