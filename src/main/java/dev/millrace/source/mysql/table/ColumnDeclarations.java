package dev.millrace.source.mysql.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.change.ColumnType;
import dev.millrace.change.DataType;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.EnumUtils;
import org.jspecify.annotations.Nullable;

/** Parses a row of {@code information_schema.COLUMNS}. */
final class ColumnDeclarations {

    static final String FIELDS =
            "COLUMN_NAME, DATA_TYPE, COLUMN_TYPE, IS_NULLABLE, COLUMN_DEFAULT, EXTRA, COLUMN_KEY, ORDINAL_POSITION";

    private static final Pattern SIZE = Pattern.compile("\\w+\\(([0-9]{1,9})(?:,([0-9]{1,9}))?\\)");
    private static final Pattern QUOTED = Pattern.compile("'((?:[^'\\\\]++|''|\\\\.)*+)'", Pattern.DOTALL);
    private static final Pattern ESCAPE = Pattern.compile("''|\\\\.", Pattern.DOTALL);
    private static final Pattern BITS = Pattern.compile("b'([01]+)'");
    private static final Pattern HEX = Pattern.compile("(?:0x|[xX]')((?:[0-9A-Fa-f]{2})*+)'?");

    private ColumnDeclarations() {}

    static DeclaredColumn parse(ResultSet row, boolean mariaDb) throws SQLException {
        String typeName = row.getString("DATA_TYPE").toUpperCase(Locale.ROOT);
        String declaration = row.getString("COLUMN_TYPE");
        PluginType plugin = EnumUtils.getEnum(PluginType.class, typeName);
        ColumnType type = plugin != null ? plugin.carried() : type(kind(typeName), declaration);
        String shownDefault = row.getString("COLUMN_DEFAULT");
        return new DeclaredColumn(
                row.getString("COLUMN_NAME"),
                type,
                plugin,
                row.getString("IS_NULLABLE").equals("YES"),
                shownDefault == null ? null : defaultValue(shownDefault, type, mariaDb),
                String.valueOf(row.getString("EXTRA")).contains("VIRTUAL GENERATED"),
                "PRI".equals(row.getString("COLUMN_KEY")),
                declaration.endsWith("/* mariadb-5.3 */"));
    }

    private static DataType kind(String typeName) {
        boolean spatial = typeName.matches("GEOM.*|(MULTI)?(POINT|LINESTRING|POLYGON)");
        // VECTOR, and any type of a later release, is carried as its bytes.
        return spatial ? DataType.GEOMETRY : EnumUtils.getEnum(DataType.class, typeName, DataType.LONGBLOB);
    }

    private static ColumnType type(DataType kind, String declaration) {
        if (kind == DataType.ENUM || kind == DataType.SET) {
            return ColumnType.labelled(
                    kind,
                    QUOTED.matcher(declaration)
                            .results()
                            .map(label -> unescape(label.group(1)))
                            .toList());
        }
        Matcher size = SIZE.matcher(declaration);
        boolean sized = size.lookingAt();
        int first = sized ? Integer.parseInt(size.group(1)) : 0;
        int second = sized && size.group(2) != null ? Integer.parseInt(size.group(2)) : 0;
        return switch (kind) {
            case TIME, DATETIME, TIMESTAMP -> ColumnType.of(kind, 0, first);
            case YEAR, LONGBLOB -> ColumnType.of(kind);
            default ->
                new ColumnType(
                        kind,
                        declaration.contains(" unsigned"),
                        declaration.contains(" zerofill"),
                        first,
                        second,
                        List.of());
        };
    }

    // MariaDB shows a default as SQL, with strings in quotes. MySQL shows the value itself.
    private static @Nullable String defaultValue(String shown, ColumnType type, boolean mariaDb) {
        Matcher bits = BITS.matcher(shown);
        if (type.kind() == DataType.BIT && bits.matches()) {
            return new BigInteger(bits.group(1), 2).toString();
        }
        Matcher hex = HEX.matcher(shown);
        if (type.kind().isBinary() && hex.matches()) {
            return padded(HexFormat.of().parseHex(hex.group(1)), type);
        }
        if (!mariaDb) {
            return shown;
        }
        Matcher quoted = QUOTED.matcher(shown);
        if (!quoted.matches()) {
            return shown.equals("NULL") ? null : shown;
        }
        String text = unescape(quoted.group(1));
        return type.kind().isBinary() ? padded(text.getBytes(UTF_8), type) : text;
    }

    private static String padded(byte[] value, ColumnType type) {
        int missing = type.kind() == DataType.BINARY ? Math.max(0, type.length() - value.length) : 0;
        return new String(value, ISO_8859_1) + "\0".repeat(missing);
    }

    private static String unescape(String text) {
        return ESCAPE.matcher(text).replaceAll(escape -> switch (escape.group().charAt(1)) {
            case '0' -> "\0";
            case 'n' -> "\n";
            case 'r' -> "\r";
            case 'Z' -> "\032";
            default -> Matcher.quoteReplacement(escape.group().substring(1));
        });
    }
}
