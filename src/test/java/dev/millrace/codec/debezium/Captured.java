package dev.millrace.codec.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.change.Column;
import dev.millrace.change.ColumnType;
import dev.millrace.change.DataType;
import dev.millrace.change.Row;
import dev.millrace.change.Table;
import dev.millrace.codec.Message;
import dev.millrace.support.Tables;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;

/** Records that Debezium 3.7.1's MySQL connector wrote through the JSON converter, from {@code all-types.sql}. */
final class Captured {

    static final Table MIXED_KEY = new Table(
            Tables.name("shop.mixed_key"),
            List.of(
                    Tables.required("a", DataType.INT),
                    Tables.required("b", DataType.VARCHAR),
                    new Column("c", ColumnType.of(DataType.DECIMAL, 6, 2), false),
                    new Column("d", ColumnType.of(DataType.DATETIME, 0, 3), false),
                    Tables.required("e", DataType.VARBINARY),
                    Tables.required("f", DataType.DOUBLE),
                    Tables.required("g", DataType.FLOAT),
                    new Column("h", ColumnType.of(DataType.BIGINT).asUnsigned(), false, "5"),
                    new Column("i", ColumnType.labelled(DataType.ENUM, List.of("s", "m")), false),
                    new Column("j", ColumnType.of(DataType.TIMESTAMP, 0, 1), false),
                    Tables.required("code", DataType.INT)),
            List.of(1, 0, 9, 8, 7, 6, 5, 4, 3, 2),
            List.of());

    private Captured() {}

    /** The file's first line is the key, and its second the value. */
    static Message record(String name) {
        try (InputStream in = Captured.class.getResourceAsStream("/debezium/" + name + ".jsonl")) {
            List<String> lines = new String(in.readAllBytes(), UTF_8).lines().toList();
            return message(lines.get(0), lines.get(1));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Message message(String key, String value) {
        return new Message(key == null ? null : key.getBytes(UTF_8), value == null ? null : value.getBytes(UTF_8));
    }

    /** A row of {@link #MIXED_KEY}, with the values that lose something on the way left to the caller. */
    static Row mixedKeyRow(String unsigned, String fraction, int code) {
        return Tables.row(
                1,
                "x",
                "-1.50",
                "2031-04-05 06:07:08.500",
                new byte[] {-1, 0},
                "1000000000000000000000",
                "0.00001",
                unsigned,
                2,
                "2031-04-05 06:07:08." + fraction,
                code);
    }
}
