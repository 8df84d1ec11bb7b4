package dev.millrace.codec.canal;

import static java.util.Objects.requireNonNullElse;

import dev.millrace.change.ColumnType;
import dev.millrace.change.DataType;
import java.sql.Types;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.EnumUtils;
import org.apache.commons.lang3.StringUtils;

/** The entries of {@code sqlType}, which are JDBC's codes, and of {@code mysqlType}. */
final class CanalTypes {
    private static final Pattern MYSQL_TYPE =
            Pattern.compile("(?s)([a-z]+)(?:\\((.*)\\))?( unsigned)?( zerofill)?(?: binary)?");
    private static final Pattern LABEL = Pattern.compile("'((?:[^']++|'')*+)'");

    private CanalTypes() {}

    static int sqlType(DataType kind) {
        return switch (kind) {
            case TINYINT -> Types.TINYINT;
            case SMALLINT -> Types.SMALLINT;
            case MEDIUMINT, INT, ENUM -> Types.INTEGER;
            case BIGINT -> Types.BIGINT;
            case FLOAT -> Types.REAL;
            case DOUBLE -> Types.DOUBLE;
            case DECIMAL -> Types.DECIMAL;
            case BIT, SET -> Types.BIT;
            case CHAR -> Types.CHAR;
            case VARCHAR, YEAR, JSON -> Types.VARCHAR;
            case TINYTEXT, TEXT, MEDIUMTEXT, LONGTEXT -> Types.CLOB;
            case BINARY, VARBINARY, TINYBLOB, BLOB, MEDIUMBLOB, LONGBLOB, GEOMETRY -> Types.BLOB;
            case DATE -> Types.DATE;
            case DATETIME, TIMESTAMP -> Types.TIMESTAMP;
            case TIME -> Types.TIME;
        };
    }

    /** A value beyond the signed range takes the next wider type's code. */
    static int unsignedSqlType(DataType kind, long value) {
        return switch (kind) {
            case TINYINT -> value > Byte.MAX_VALUE ? Types.SMALLINT : Types.TINYINT;
            case SMALLINT -> value > Short.MAX_VALUE ? Types.INTEGER : Types.SMALLINT;
            case INT -> value > Integer.MAX_VALUE ? Types.BIGINT : Types.INTEGER;
            case BIGINT -> value < 0 ? Types.DECIMAL : Types.BIGINT;
            default -> sqlType(kind);
        };
    }

    static String mysqlType(ColumnType type, boolean withParameters) {
        boolean signable = type.kind() != DataType.BIT && type.kind() != DataType.YEAR;
        return type.kind().name().toLowerCase(Locale.ROOT)
                + (withParameters ? parameters(type) : "")
                + (signable && type.unsigned() ? " unsigned" : "")
                + (signable && type.zerofill() ? " zerofill" : "");
    }

    /** Reads what {@link #mysqlType} writes. A type that only TiDB has, such as {@code vector}, is text. */
    static ColumnType parse(String mysqlType) {
        Matcher parts = MYSQL_TYPE.matcher(mysqlType);
        if (!parts.matches()) {
            throw new IllegalArgumentException("'%s' is not a column type.".formatted(mysqlType));
        }
        DataType kind = EnumUtils.getEnumIgnoreCase(DataType.class, parts.group(1), DataType.TEXT);
        String parameters = requireNonNullElse(parts.group(2), "");
        if (kind == DataType.ENUM || kind == DataType.SET) {
            return ColumnType.labelled(
                    kind,
                    LABEL.matcher(parameters)
                            .results()
                            .map(label -> label.group(1).replace("''", "'"))
                            .toList());
        }
        int[] numbers = Arrays.copyOf(
                Stream.of(StringUtils.split(parameters, ", "))
                        .mapToInt(Integer::parseInt)
                        .toArray(),
                2);
        boolean time = kind == DataType.DATETIME || kind == DataType.TIMESTAMP || kind == DataType.TIME;
        return new ColumnType(
                kind,
                parts.group(3) != null,
                parts.group(4) != null,
                time ? 0 : numbers[0],
                time ? numbers[0] : numbers[1],
                List.of());
    }

    private static String parameters(ColumnType type) {
        return switch (type.kind()) {
            case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT -> "(" + displayWidth(type) + ")";
            case DECIMAL -> type.length() == 0 ? "" : "(" + type.length() + "," + type.scale() + ")";
            case FLOAT, DOUBLE -> type.scale() == 0 ? "" : "(" + type.length() + "," + type.scale() + ")";
            case CHAR, VARCHAR, BINARY, VARBINARY, BIT -> type.length() == 0 ? "" : "(" + type.length() + ")";
            case DATETIME, TIMESTAMP, TIME -> type.scale() == 0 ? "" : "(" + type.scale() + ")";
            case YEAR -> "(4)";
            case ENUM, SET ->
                type.labels().stream()
                        .map(label -> "'" + label.replace("'", "''") + "'")
                        .collect(Collectors.joining(",", "(", ")"));
            default -> "";
        };
    }

    private static int displayWidth(ColumnType type) {
        if (type.length() > 0) {
            return type.length();
        }
        int sign = type.unsigned() ? 0 : 1;
        return switch (type.kind()) {
            case TINYINT -> 3 + sign;
            case SMALLINT -> 5 + sign;
            case MEDIUMINT -> 8 + sign;
            case INT -> 10 + sign;
            default -> 20;
        };
    }
}
