package dev.millrace.source.mysql.table;

import dev.millrace.change.ColumnType;
import dev.millrace.change.DataType;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.EnumUtils;

/** Parses a row of {@code information_schema.COLUMNS}. */
final class ColumnDeclarations {

    static final String FIELDS =
            "COLUMN_NAME, DATA_TYPE, COLUMN_TYPE, IS_NULLABLE, COLUMN_DEFAULT, EXTRA, COLUMN_KEY, ORDINAL_POSITION";

    private static final Pattern SIZE = Pattern.compile("\\w+\\(([0-9]{1,9})(?:,([0-9]{1,9}))?\\)");
    // In the order of their codes in well-known binary.
    private static final List<String> GEOMETRIES = List.of(
            "GEOMETRY",
            "POINT",
            "LINESTRING",
            "POLYGON",
            "MULTIPOINT",
            "MULTILINESTRING",
            "MULTIPOLYGON",
            "GEOMETRYCOLLECTION");

    private ColumnDeclarations() {}

    static DeclaredColumn parse(ResultSet row, boolean mariaDb) throws SQLException {
        String typeName = row.getString("DATA_TYPE").toUpperCase(Locale.ROOT);
        String declaration = row.getString("COLUMN_TYPE");
        String extra = Objects.toString(row.getString("EXTRA"), "");
        PluginType plugin = EnumUtils.getEnum(PluginType.class, typeName);
        ColumnType type = plugin != null ? plugin.carried() : type(typeName, declaration);
        String shown = row.getString("COLUMN_DEFAULT");
        DeclaredDefault defaultValue = DeclaredDefault.NONE;
        if (shown != null) {
            defaultValue = mariaDb
                    ? DeclaredDefault.ofMariaDb(shown, type)
                    : DeclaredDefault.ofMySql(shown, type, extra.contains("DEFAULT_GENERATED"));
        }
        return new DeclaredColumn(
                row.getString("COLUMN_NAME"),
                type,
                plugin,
                row.getString("IS_NULLABLE").equals("YES"),
                defaultValue,
                extra.contains("VIRTUAL GENERATED"),
                "PRI".equals(row.getString("COLUMN_KEY")),
                declaration.endsWith("/* mariadb-5.3 */"));
    }

    private static ColumnType type(String typeName, String declaration) {
        int geometry = GEOMETRIES.indexOf(typeName.replace("GEOMCOLLECTION", "GEOMETRYCOLLECTION"));
        if (geometry >= 0) {
            return ColumnType.of(DataType.GEOMETRY, geometry, 0);
        }
        // VECTOR, and any type of a later release, is carried as its bytes.
        DataType kind = EnumUtils.getEnum(DataType.class, typeName, DataType.LONGBLOB);
        Matcher size = SIZE.matcher(declaration);
        boolean sized = size.lookingAt();
        int first = sized ? Integer.parseInt(size.group(1)) : 0;
        int second = sized && size.group(2) != null ? Integer.parseInt(size.group(2)) : 0;
        return switch (kind) {
            case ENUM, SET -> ColumnType.labelled(kind, QuotedText.all(declaration));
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
}
