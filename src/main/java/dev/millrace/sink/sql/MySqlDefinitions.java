package dev.millrace.sink.sql;

import static dev.millrace.jdbc.Identifiers.backquote;

import dev.millrace.change.ColumnType;
import dev.millrace.change.DataType;
import dev.millrace.change.Row;
import dev.millrace.sink.sql.Dialect.NewColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writes table definitions within InnoDB's limits on rows and keys, without narrowing any column: what would not fit
 * becomes a LONGTEXT or LONGBLOB, and a key on that covers a prefix.
 *
 * @param collation one that tells all distinct strings apart, trailing spaces included
 */
record MySqlDefinitions(String collation) {

    // Of a row's 65,535 bytes, the rest is left for columns of fixed size.
    private static final int VARYING_ROW_BYTES = 48_000;
    // Values of up to 255 bytes must lie in the page, which has room for about 8,000.
    private static final int MAX_INLINE_BYTES = 255;
    private static final int INLINE_ROW_BYTES = 4_000;
    private static final int KEY_BYTES = 3072;
    private static final int FIXED_KEY_PART_BYTES = 32;

    String table(List<NewColumn> columns, List<Integer> key) {
        var types = new ArrayList<ColumnType>();
        var parts = new StringJoiner(", ", " (", ")");
        for (int at = 0; at < columns.size(); at++) {
            ColumnType type = fitted(columns.get(at).type(), types);
            boolean inKey = key.contains(at);
            types.add(type);
            parts.add(inKey ? keyColumn(columns.get(at).name(), type) : column(columns.get(at), type));
        }
        if (!key.isEmpty()) {
            parts.add(primaryKey(
                    key.stream().map(at -> columns.get(at).name()).toList(),
                    key.stream().map(types::get).toList()));
        }
        return parts
                + " ENGINE=InnoDB ROW_FORMAT=DYNAMIC DEFAULT CHARSET=utf8mb4 COLLATE=%s COMMENT='%s'"
                        .formatted(collation, Dialect.OWN_TABLE);
    }

    /** The type to give a column beside the {@code others} of its table. */
    static ColumnType fitted(ColumnType wanted, List<ColumnType> others) {
        ColumnType type = MySqlTypes.stored(wanted);
        int[] sizes = Stream.concat(others.stream(), Stream.of(type))
                .mapToInt(MySqlTypes::varyingBytes)
                .toArray();
        boolean fits = IntStream.of(sizes).sum() <= VARYING_ROW_BYTES
                && IntStream.of(sizes)
                                .filter(bytes -> bytes <= MAX_INLINE_BYTES)
                                .sum()
                        <= INLINE_ROW_BYTES;
        return fits || !MySqlTypes.isVarying(type) ? type : MySqlTypes.unbounded(type);
    }

    String column(NewColumn column, ColumnType type) {
        String definition = backquote(column.name()) + " " + spell(type);
        // MariaDB's JSON takes no NULL after its type, and only a TIMESTAMP needs one.
        definition += type.kind() == DataType.TIMESTAMP ? " NULL" : "";
        Row fill = column.fill();
        return fill == null ? definition : definition + " DEFAULT " + literal(fill, type);
    }

    static String primaryKey(List<String> names, List<ColumnType> types) {
        long strings = types.stream().filter(MySqlDefinitions::isString).count();
        long room = KEY_BYTES - FIXED_KEY_PART_BYTES * (types.size() - strings);
        boolean whole = types.stream().allMatch(type -> !isString(type) || MySqlTypes.isVarying(type))
                && types.stream().mapToInt(MySqlTypes::varyingBytes).sum() <= room;
        var parts = new StringJoiner(", ", "PRIMARY KEY (", ")");
        for (int at = 0; at < names.size(); at++) {
            ColumnType type = types.get(at);
            long share = room / Math.max(1, strings) / MySqlTypes.unitBytes(type);
            boolean prefixed = !whole && isString(type) && (type.length() == 0 || type.length() > share);
            parts.add(backquote(names.get(at)) + (prefixed ? "(" + share + ")" : ""));
        }
        return parts.toString();
    }

    private String keyColumn(String name, ColumnType type) {
        // Without a default of its own, an old server would set a TIMESTAMP to the time of each update.
        return backquote(name) + " " + spell(type) + " NOT NULL"
                + (type.kind() == DataType.TIMESTAMP ? " DEFAULT 0" : "");
    }

    private String spell(ColumnType type) {
        return MySqlTypes.spell(type) + (type.kind().isText() ? " COLLATE " + collation : "");
    }

    private static boolean isString(ColumnType type) {
        return type.kind().isText() || type.kind().isBinary();
    }

    // Numbers and times have passed Fit, so they hold no quote. A LOB takes its default only as an expression,
    // which the server prints and parses again. MariaDB would print _utf8mb4 x'27' as a bare quote.
    private static String literal(Row value, ColumnType type) {
        if (isString(type) || type.kind() == DataType.JSON) {
            String hex = "x'" + value.hex(0) + "'";
            String expression = type.kind().isBinary() ? hex : "CONVERT(" + hex + " USING utf8mb4)";
            return MySqlTypes.isVarying(type) ? hex : "(" + expression + ")";
        }
        return Types.isExact(type) ? value.text(0) : "'" + value.text(0) + "'";
    }
}
