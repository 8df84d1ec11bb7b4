package dev.millrace.source.mysql.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.source.mysql.table.RandomColumn.Shown;
import dev.millrace.support.mysql.Flavour;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Makes columns of every type, with random parameters and values that favour the ends of their ranges. */
final class RandomColumns {

    private static final int[] CHARACTERS =
            "abZ09 '\"\\/<&\t\n\0éß€Жθ红カ😀".codePoints().toArray();

    private final Random random;
    private final Flavour flavour;
    private final boolean hasVectors;
    private final List<String> charsets;

    RandomColumns(Random random, Flavour flavour, boolean hasVectors, List<String> charsets) {
        this.random = random;
        this.flavour = flavour;
        this.hasVectors = hasVectors;
        this.charsets = charsets;
    }

    /** One of each type, in random order. */
    List<RandomColumn> oneOfEach() {
        var columns = new ArrayList<>(List.of(
                integer("TINYINT", 8),
                integer("SMALLINT", 16),
                integer("MEDIUMINT", 24),
                integer("INT", 32),
                integer("BIGINT", 64),
                new RandomColumn("FLOAT", Shown.FLOAT, () -> real(30)),
                new RandomColumn("DOUBLE", Shown.DOUBLE, () -> real(300)),
                decimal(),
                bit(),
                text("CHAR(%d)", 255),
                text("VARCHAR(%d)", 400),
                text("TINYTEXT", 60),
                text("TEXT", 600),
                text("MEDIUMTEXT", 600),
                text("LONGTEXT", 600),
                binary("BINARY(%d)", 255),
                binary("VARBINARY(%d)", 400),
                binary("TINYBLOB", 255),
                binary("BLOB", 600),
                binary("MEDIUMBLOB", 600),
                binary("LONGBLOB", 600),
                labelled("ENUM", between(1, 300), size -> "" + between(1, size)),
                labelled("SET", between(1, 64), size -> bits(size).toString()),
                new RandomColumn("YEAR", Shown.NUMBER, () -> pick("0", "" + between(1901, 2155))),
                new RandomColumn("DATE", Shown.TEXT, () -> "'" + date(0, 9999, 0) + "'"),
                temporal("DATETIME", scale -> date(0, 9999, 0) + " " + clock(23, scale)),
                temporal("TIMESTAMP", scale -> date(1971, 2037, 1) + " " + clock(23, scale)),
                temporal("TIME", scale -> pick("", "-") + clock(837, scale)),
                new RandomColumn("JSON", Shown.TEXT, () -> json(3)),
                new RandomColumn(
                        pick("GEOMETRY", "POINT"),
                        Shown.BYTES,
                        () -> "ST_GeomFromText('POINT(%d %d)', %s)"
                                .formatted(between(-80, 80), between(-80, 80), pick("0", "4326")))));
        if (flavour == Flavour.MARIADB) {
            columns.addAll(List.of(
                    text("VARCHAR(%d) COMPRESSED", 400),
                    text("MEDIUMTEXT COMPRESSED", 3000),
                    binary("VARBINARY(%d) COMPRESSED", 255),
                    binary("BLOB COMPRESSED", 3000),
                    new RandomColumn("UUID", Shown.TEXT, this::uuid),
                    new RandomColumn("INET4", Shown.TEXT, () -> "'" + join(4, ".", at -> "" + between(0, 255)) + "'"),
                    new RandomColumn(
                            "INET6",
                            Shown.TEXT,
                            () -> "'" + join(8, ":", at -> pick("0", "0", "0", "ffff", "a0")) + "'")));
        }
        if (hasVectors) {
            columns.add(new RandomColumn(
                    "VECTOR(2)",
                    Shown.BYTES,
                    () -> "TO_VECTOR('[%s,%s]')".formatted(between(-99, 99), random.nextFloat())));
        }
        Collections.shuffle(columns, random);
        return columns;
    }

    private RandomColumn integer(String type, int width) {
        String sign = pick("", "", " UNSIGNED", " ZEROFILL");
        BigInteger shift = sign.isEmpty() ? BigInteger.ONE.shiftLeft(width - 1) : BigInteger.ZERO;
        return new RandomColumn(
                type + sign, Shown.UNPADDED, () -> bits(width).subtract(shift).toString());
    }

    private String real(int maxExponent) {
        return pick(
                "" + between(-20_000_000, 20_000_000),
                between(-9999, 9999) + "e" + between(-6, 6),
                (random.nextDouble() * 2 - 1) + "*1e" + between(-maxExponent, maxExponent));
    }

    private RandomColumn decimal() {
        int precision = between(1, 65);
        int scale = between(0, Math.min(precision, 30));
        return new RandomColumn(
                "DECIMAL(%d,%d)".formatted(precision, scale),
                Shown.TEXT,
                () -> pick("0", "-0") + digits(between(0, precision - scale)) + "." + digits(scale));
    }

    private RandomColumn bit() {
        int width = between(1, 64);
        return new RandomColumn(
                "BIT(" + width + ")", Shown.NUMBER, () -> "b'" + bits(width).toString(2) + "'");
    }

    private RandomColumn text(String type, int maxLength) {
        int length = between(1, maxLength);
        String charset = pick("utf8mb4", charsets.get(random.nextInt(charsets.size())));
        return new RandomColumn(
                type.formatted(length) + " CHARSET " + charset,
                Shown.TEXT,
                () -> "CONVERT(%s USING %s)".formatted(string(between(0, length)), charset));
    }

    private RandomColumn binary(String type, int maxLength) {
        int length = between(1, maxLength);
        return new RandomColumn(
                type.formatted(length),
                Shown.BYTES,
                () -> "x'" + join(between(0, length), "", at -> "%02x".formatted(between(0, 255))) + "'");
    }

    private RandomColumn labelled(String type, int size, IntFunction<String> value) {
        return new RandomColumn(
                "%s(%s) CHARSET %s".formatted(type, join(size, ",", at -> "'é" + at + "'"), pick("latin1", "utf8mb4")),
                Shown.NUMBER,
                () -> value.apply(size));
    }

    private RandomColumn temporal(String type, IntFunction<String> value) {
        int scale = between(0, 6);
        return new RandomColumn(type + "(" + scale + ") NULL", Shown.TEXT, () -> "'" + value.apply(scale) + "'");
    }

    private String date(int firstYear, int lastYear, int firstDay) {
        return "%04d-%02d-%02d".formatted(between(firstYear, lastYear), between(firstDay, 12), between(firstDay, 28));
    }

    private String clock(int lastHour, int scale) {
        return "%02d:%02d:%02d.%s0".formatted(between(0, lastHour), between(0, 59), between(0, 59), digits(scale));
    }

    // Keys are of one length, so that MySQL's order of them is also their byte order.
    private String json(int depth) {
        return random.nextBoolean()
                ? "JSON_ARRAY(" + join(between(0, 4), ",", at -> jsonValue(depth)) + ")"
                : "JSON_OBJECT(" + join(between(0, 4), ",", at -> "'k" + digits(2) + "'," + jsonValue(depth)) + ")";
    }

    private String jsonValue(int depth) {
        return depth > 0 && random.nextInt(3) == 0
                ? json(depth - 1)
                : pick("NULL", "TRUE", "-" + bits(between(1, 63)), "" + bits(64), real(30), "-1.250", string(5));
    }

    private String uuid() {
        return "'%s-%s-%d%s-%s%s-%s'"
                .formatted(digits(8), digits(4), between(1, 7), digits(3), pick("8", "b"), digits(3), digits(12));
    }

    private String string(int length) {
        String text = join(length, "", at -> Character.toString(CHARACTERS[random.nextInt(CHARACTERS.length)]));
        return "_utf8mb4 x'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'";
    }

    private BigInteger bits(int width) {
        return switch (random.nextInt(6)) {
            case 0 -> BigInteger.ZERO;
            case 1 -> BigInteger.ONE.shiftLeft(width - 1);
            case 2 -> BigInteger.ONE.shiftLeft(width).subtract(BigInteger.ONE);
            default -> new BigInteger(width, random);
        };
    }

    private String digits(int count) {
        return join(count, "", at -> "" + between(0, 9));
    }

    private int between(int min, int max) {
        return switch (random.nextInt(6)) {
            case 0 -> min;
            case 1 -> max;
            default -> random.nextInt(min, max + 1);
        };
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private static String join(int count, String separator, IntFunction<String> item) {
        return IntStream.range(0, count).mapToObj(item).collect(Collectors.joining(separator));
    }
}
