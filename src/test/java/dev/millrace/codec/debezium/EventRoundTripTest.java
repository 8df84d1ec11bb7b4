package dev.millrace.codec.debezium;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.change.Column;
import dev.millrace.change.ColumnType;
import dev.millrace.change.DataType;
import dev.millrace.change.DdlKind;
import dev.millrace.change.FeedException;
import dev.millrace.change.Row;
import dev.millrace.change.RowChange;
import dev.millrace.change.SchemaChange;
import dev.millrace.change.Table;
import dev.millrace.change.Tso;
import dev.millrace.codec.Codecs;
import dev.millrace.codec.Decoded;
import dev.millrace.codec.Decoder;
import dev.millrace.codec.Encoder;
import dev.millrace.codec.Format;
import dev.millrace.codec.Message;
import dev.millrace.codec.RandomRows;
import dev.millrace.codec.RowEncoder;
import dev.millrace.support.MockRegistry;
import dev.millrace.support.Tables;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EventRoundTripTest {

    private static final String EXTENSION = "&enable-tidb-extension=true";

    private final RandomRows rows = new RandomRows();
    private final MockRegistry registry = MockRegistry.start();

    @AfterEach
    void stop() {
        registry.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "debezium",
                "debezium" + EXTENSION,
                "debezium-avro",
                "debezium-avro&avro-decimal-handling-mode=string&avro-bigint-unsigned-handling-mode=string" + EXTENSION
            })
    void decodingAnEncodedRowGivesItBack(String options) {
        boolean extension = options.contains(EXTENSION);
        try (Encoder encoder = format(options).encoder(Codecs.CONTEXT);
                Decoder decoder = format(options).decoder(Codecs.CONTEXT)) {
            for (int tables = 0; tables < 8; tables++) {
                Table table = rows.table();
                RowEncoder rowEncoder = Codecs.prepare(encoder, table);
                for (int changes = 0; changes < 40; changes++) {
                    RowChange change = rows.change(table);
                    long ts = change.commit().ts();
                    var event = (Decoded.RowEvent) Codecs.decode(decoder, rowEncoder.encode(change));

                    assertThat(event.operation()).isEqualTo(change.operation());
                    assertThat(event.before()).isEqualTo(asCarried(table, change.before(), extension));
                    assertThat(event.after()).isEqualTo(asCarried(table, change.after(), extension));
                    assertThat(event.commitTs()).isEqualTo(extension ? ts : Tso.ofMillis(Tso.millis(ts)));
                    assertThat(event.table().name()).isEqualTo(table.name());
                    assertThat(event.table().primaryKey()).isEqualTo(table.primaryKey());
                    assertThat(event.table().columns().stream().map(Column::name))
                            .isEqualTo(
                                    table.columns().stream().map(Column::name).toList());
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"debezium", "debezium&debezium-disable-schema=true", "debezium-avro&avro-enable-watermark=true"})
    void ddlAndWatermarksComeBack(String options) {
        long ts = Tables.COMMIT.ts();
        try (Encoder encoder = format(options + EXTENSION).encoder(Codecs.CONTEXT);
                Decoder decoder = format(options).decoder(Codecs.CONTEXT)) {
            assertThat(Codecs.decode(decoder, encoder.watermark(ts).orElseThrow()))
                    .isEqualTo(new Decoded.Watermark(ts));
            for (SchemaChange ddl : List.of(
                    Tables.ddl("shop", DdlKind.DROP_SCHEMA, "drop database shop"),
                    Tables.ddl("shop.t", DdlKind.CREATE_TABLE, "CREATE TABLE t (\"é\" INT)"),
                    Tables.ddl("shop.t", DdlKind.TRUNCATE_TABLE, "TRUNCATE t"),
                    new SchemaChange(
                            Tables.name("shop.u"),
                            Tables.name("shop.t"),
                            DdlKind.RENAME_TABLE,
                            "RENAME TABLE t TO u",
                            Tables.COMMIT,
                            0))) {
                assertThat(Codecs.decode(decoder, encoder.ddl(ddl).orElseThrow()))
                        .isEqualTo(new Decoded.Ddl(ddl.tableName(), ddl.kind(), ddl.sql(), ts));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"debezium&debezium-disable-schema=true", "debezium-avro"})
    void aRecordThatIsCutOrTooLongIsNoRow(String options) {
        try (Encoder encoder = format(options).encoder(Codecs.CONTEXT);
                Decoder decoder = format(options).decoder(Codecs.CONTEXT)) {
            Message message = Codecs.prepare(encoder, Tables.PARCEL).encode(Tables.insert(Tables.PARCEL, 7, "12.50"));
            IntStream.rangeClosed(0, message.value().length + 1)
                    .filter(length -> length != message.value().length)
                    .mapToObj(length -> new Message(message.key(), Arrays.copyOf(message.value(), length)))
                    .forEach(cut -> assertThatThrownBy(() -> Codecs.decode(decoder, cut))
                            .isInstanceOf(FeedException.class)
                            .hasMessageContaining("offset 42 of partition 1 of topic events"));
        }
    }

    /** The row with just the changes that the format's documentation lists. */
    private static Row asCarried(Table table, Row row, boolean extension) {
        if (row == null) {
            return null;
        }
        return Tables.row(IntStream.range(0, row.columnCount())
                .mapToObj(position -> row.isNull(position)
                        ? null
                        : asCarried(table.columns().get(position), row, position, extension))
                .toArray());
    }

    private static Object asCarried(Column column, Row row, int position, boolean extension) {
        ColumnType type = column.type();
        String text = row.text(position);
        byte[] bytes = Arrays.copyOfRange(row.bytes(), row.start(position), row.end(position));
        boolean zero = text.startsWith("0000-") || text.endsWith("-00");
        return switch (type.kind()) {
            case DATE -> !zero ? text : column.nullable() ? null : "1970-01-01";
            case DATETIME, TIMESTAMP ->
                zero && column.nullable()
                        ? null
                        : padded(
                                zero ? "1970-01-01 00:00:00" : text,
                                type.kind() == DataType.DATETIME && type.scale() <= 3 ? 3 : 6);
            case TIME -> padded(text.matches("-[0:.]+") ? text.substring(1) : text, 6);
            case BIGINT -> extension ? text : row.integer(position);
            case JSON -> text.replace(" ", "");
            // Random bytes may be too few for a shape.
            case GEOMETRY -> bytes.length > Integer.BYTES ? bytes : withoutSrid(bytes);
            default -> bytes;
        };
    }

    private static byte[] withoutSrid(byte[] few) {
        return few.length % Integer.BYTES == 0 ? new byte[0] : ArrayUtils.addAll(new byte[Integer.BYTES], few);
    }

    private static String padded(String time, int digits) {
        return StringUtils.substringBefore(time, ".") + "."
                + StringUtils.rightPad(StringUtils.substringAfter(time, "."), digits, '0');
    }

    private Format format(String options) {
        return Codecs.format("protocol=" + options + "&schema-registry=" + registry.url());
    }
}
