package dev.millrace.sink.sql;

import dev.millrace.change.ColumnType;
import dev.millrace.change.DataType;
import dev.millrace.sink.sql.TargetColumn.Trait;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** PostgreSQL's types, both ways. */
final class PostgresTypes {

    private static final Pattern LIMITS = Pattern.compile("\\((\\d+)(?:,(-?\\d+))?\\)");
    private static final int MAX_DIGITS = 1000;
    private static final int UNSIGNED_LONG_DIGITS = 20;

    private PostgresTypes() {}

    static String spell(ColumnType type) {
        return switch (type.kind()) {
            case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, BIT, YEAR -> integer(Types.bits(type));
            case DECIMAL ->
                type.length() == 0 || type.length() > MAX_DIGITS
                        ? "numeric"
                        : "numeric(%d,%d)".formatted(type.length(), type.scale());
            case FLOAT -> "real";
            case DOUBLE -> "double precision";
            case DATE -> "date";
            case DATETIME -> "timestamp without time zone";
            case TIMESTAMP -> "timestamp with time zone";
            case TIME -> "interval";
            // Unlike jsonb, it keeps the text as it is.
            case JSON -> "json";
            default -> type.kind().isBinary() ? "bytea" : "text";
        };
    }

    /**
     * Reads a type as {@code format_type} spells it.
     *
     * @param traits those that the catalogue gives
     */
    static TargetColumn column(String name, String sqlType, String cast, Set<Trait> traits) {
        Matcher limits = LIMITS.matcher(sqlType);
        boolean limited = limits.find();
        int length = limited ? Integer.parseInt(limits.group(1)) : 0;
        int scale = limited && limits.group(2) != null ? Integer.parseInt(limits.group(2)) : 0;
        int digits = limited ? length : Types.TIME_DIGITS;
        var all = EnumSet.of(Trait.NO_NUL, Trait.NO_ZERO_DATES);
        all.addAll(traits);
        String base = limits.replaceFirst("");
        ColumnType type = switch (base) {
            case "smallint" -> ColumnType.of(DataType.SMALLINT);
            case "integer" -> ColumnType.of(DataType.INT);
            case "bigint" -> ColumnType.of(DataType.BIGINT);
            case "boolean" -> ColumnType.of(DataType.BIT, 1, 0);
            case "numeric" -> ColumnType.of(DataType.DECIMAL, length, scale);
            case "real" -> ColumnType.of(DataType.FLOAT);
            case "double precision" -> ColumnType.of(DataType.DOUBLE);
            case "character" -> ColumnType.of(DataType.CHAR, length, 0);
            case "character varying" -> ColumnType.of(DataType.VARCHAR, length, 0);
            case "bytea" -> Types.ANY_BYTES;
            case "date" -> ColumnType.of(DataType.DATE);
            case "timestamp without time zone" -> ColumnType.of(DataType.DATETIME, 0, digits);
            case "timestamp with time zone" -> ColumnType.of(DataType.TIMESTAMP, 0, digits);
            case "interval", "time without time zone" -> ColumnType.of(DataType.TIME, 0, digits);
            case "json", "jsonb" -> ColumnType.of(DataType.JSON);
            case "text" -> Types.ANY_TEXT;
            default -> {
                all.add(keepsValues(base) ? Trait.PICKY : Trait.UNSUPPORTED);
                yield Types.ANY_TEXT;
            }
        };
        switch (StringUtils.substringAfterLast("." + base, '.')) {
            case "jsonb" -> all.addAll(List.of(Trait.PARSED_JSON, Trait.PICKY));
            case "time without time zone" -> all.add(Trait.PICKY);
            case "citext" -> all.add(Trait.LOOSE_EQUALITY);
            default -> {}
        }
        return new TargetColumn(name, type, sqlType, cast, all);
    }

    // These refuse what they cannot keep. The catalogue query calls every enum "enum".
    private static boolean keepsValues(String type) {
        return type.matches("uuid|inet|macaddr|xml|enum|(.*\\.)?citext");
    }

    private static String integer(int bits) {
        if (bits < Integer.SIZE) {
            return bits < Short.SIZE ? "smallint" : "integer";
        }
        return bits < Long.SIZE ? "bigint" : "numeric(%d,0)".formatted(UNSIGNED_LONG_DIGITS);
    }
}
