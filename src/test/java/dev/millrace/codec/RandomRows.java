package dev.millrace.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.change.Column;
import dev.millrace.change.ColumnType;
import dev.millrace.change.DataType;
import dev.millrace.change.Operation;
import dev.millrace.change.Row;
import dev.millrace.change.RowBuilder;
import dev.millrace.change.RowChange;
import dev.millrace.change.Table;
import dev.millrace.change.TableName;
import dev.millrace.support.Tables;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Seeded tables with a column of every type, and rows in canonical form that favour the edges of each. */
public final class RandomRows {
    private static final List<String> PIECES = List.of(
            "a", "Z", "7", " ", "\"", "\\", "'", "\n", "\t", "\0", "<", "&", "é", "中", "😀", "\u2028", ",", "_", "$");

    private final Random random;
    private int tables;

    /** {@code -Dseed=N} repeats a run. */
    public RandomRows() {
        long seed = Long.getLong("seed", 20_310_405L);
        System.out.println("Random rows from -Dseed=" + seed);
        this.random = new Random(seed);
    }

    public Random random() {
        return random;
    }

    public Table table() {
        var columns = new ArrayList<Column>();
        for (DataType kind : DataType.values()) {
            columns.add(new Column(text(3) + columns.size() + "c", type(kind), random.nextBoolean()));
        }
        Collections.shuffle(columns, random);
        int key = random.nextInt(columns.size());
        columns.add(key, Tables.required("id", DataType.BIGINT));
        return new Table(
                new TableName("s" + text(2), "t" + ++tables + "_" + text(2)), columns, List.of(key), List.of());
    }

    public RowChange change(Table table) {
        Operation operation = List.of(Operation.values()).get(random.nextInt(3));
        Row before = row(table, null);
        Row after = row(table, before);
        return new RowChange(
                table,
                operation,
                operation == Operation.INSERT ? null : before,
                operation == Operation.DELETE ? null : after,
                Tables.commit(Tables.COMMIT.ts() + random.nextInt(1 << 30)),
                0);
    }

    private Row row(Table table, Row similar) {
        var row = new RowBuilder();
        for (int position = 0; position < table.columns().size(); position++) {
            Column column = table.columns().get(position);
            if (similar != null && random.nextBoolean()) {
                row.addFrom(similar, position);
            } else if (column.nullable() && random.nextInt(4) == 0) {
                row.addNull();
            } else {
                byte[] value = column.type().kind().isBinary()
                        ? bytes()
                        : value(column.type()).getBytes(UTF_8);
                row.append(value, 0, value.length).endValue();
            }
        }
        return row.build();
    }

    private ColumnType type(DataType kind) {
        return switch (kind) {
            case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT ->
                random.nextBoolean() ? ColumnType.of(kind).asUnsigned() : ColumnType.of(kind);
            case DECIMAL -> ColumnType.of(kind, 31 + random.nextInt(35), random.nextInt(31));
            case BIT -> ColumnType.of(kind, 1 + random.nextInt(64), 0);
            case DATETIME, TIMESTAMP, TIME -> ColumnType.of(kind, 0, random.nextInt(7));
            case ENUM ->
                ColumnType.labelled(
                        kind,
                        IntStream.range(0, 5).mapToObj(index -> index + text(3)).toList());
            case SET ->
                ColumnType.labelled(
                        kind,
                        IntStream.range(0, 64)
                                .mapToObj(index -> index + "s" + text(2).replace(",", ""))
                                .toList());
            default -> ColumnType.of(kind);
        };
    }

    private String value(ColumnType type) {
        return switch (type.kind()) {
            case TINYINT -> integer(8, type.unsigned());
            case SMALLINT -> integer(16, type.unsigned());
            case MEDIUMINT -> integer(24, type.unsigned());
            case INT -> integer(32, type.unsigned());
            case BIGINT -> integer(64, type.unsigned());
            case BIT -> integer(type.length(), true);
            case SET -> integer(64, true);
            case ENUM -> Integer.toString(random.nextInt(6));
            case FLOAT -> CanonicalText.of((float) Math.scalb(random.nextGaussian(), random.nextInt(240) - 120));
            case DOUBLE -> CanonicalText.of(Math.scalb(random.nextGaussian(), random.nextInt(2000) - 1000));
            case DECIMAL ->
                new BigDecimal(new BigInteger(integer(1 + random.nextInt(100), false)), type.scale()).toPlainString();
            case YEAR -> random.nextInt(8) == 0 ? "0" : Integer.toString(1901 + random.nextInt(255));
            case DATE -> random.nextInt(8) == 0 ? "2031-04-00" : date();
            case DATETIME, TIMESTAMP ->
                (random.nextInt(8) == 0 ? "0000-00-00 00:00:00" : date() + " " + time(24)) + fraction(type);
            case TIME -> (random.nextBoolean() ? "-" : "") + time(839) + fraction(type);
            case JSON -> "{\"a\": [" + random.nextInt() + ", null], \"é\": \"\\\"\"}";
            default -> text(12);
        };
    }

    private String integer(int bits, boolean unsigned) {
        BigInteger range = BigInteger.ONE.shiftLeft(bits);
        BigInteger value = switch (random.nextInt(4)) {
            case 0 -> BigInteger.ZERO;
            case 1 -> range.subtract(BigInteger.ONE);
            default -> new BigInteger(bits, random);
        };
        return (unsigned ? value : value.subtract(range.shiftRight(1))).toString();
    }

    private String date() {
        return LocalDate.ofEpochDay(6000 + random.nextInt(18_000)).toString();
    }

    private String time(int hours) {
        return "%02d:%02d:%02d".formatted(random.nextInt(hours), random.nextInt(60), random.nextInt(60));
    }

    private String fraction(ColumnType type) {
        return type.scale() == 0
                ? ""
                : ".%06d".formatted(random.nextInt(1_000_000)).substring(0, 1 + type.scale());
    }

    private String text(int maxPieces) {
        return random.ints(random.nextInt(maxPieces + 1), 0, PIECES.size())
                .mapToObj(PIECES::get)
                .collect(Collectors.joining());
    }

    private byte[] bytes() {
        byte[] bytes = new byte[random.nextInt(16)];
        random.nextBytes(bytes);
        return bytes;
    }
}
