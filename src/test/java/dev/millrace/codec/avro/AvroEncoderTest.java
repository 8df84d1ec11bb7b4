package dev.millrace.codec.avro;

import static dev.millrace.support.Tables.PARCEL;
import static dev.millrace.support.Tables.insert;
import static dev.millrace.support.Tables.optional;
import static dev.millrace.support.Tables.required;
import static dev.millrace.support.Tables.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.millrace.change.Column;
import dev.millrace.change.ColumnType;
import dev.millrace.change.Culprit;
import dev.millrace.change.DataType;
import dev.millrace.change.DdlKind;
import dev.millrace.change.FeedException;
import dev.millrace.change.Operation;
import dev.millrace.change.RowChange;
import dev.millrace.change.SchemaChange;
import dev.millrace.change.Table;
import dev.millrace.change.UniqueKey;
import dev.millrace.codec.Codecs;
import dev.millrace.codec.Encoder;
import dev.millrace.codec.Format;
import dev.millrace.codec.Message;
import dev.millrace.codec.RowEncoder;
import dev.millrace.config.ReplicaConfig;
import dev.millrace.support.MockRegistry;
import dev.millrace.support.Tables;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Apache Avro's generic reader is the judge of what the bytes mean. */
class AvroEncoderTest {
    private static final String WATERMARK_MODE = "&enable-tidb-extension=true&avro-enable-watermark=true";
    private static final byte[] TSO =
            ByteBuffer.allocate(8).putLong(Tables.COMMIT.ts()).array();

    private final MockRegistry registry = MockRegistry.start();
    private final List<Encoder> encoders = new ArrayList<>();

    @AfterEach
    void stop() {
        encoders.forEach(Encoder::close);
        registry.close();
    }

    @Test
    void schemasAreTiCdcsUnderItsSubjects() {
        encoder("&enable-tidb-extension=true", ReplicaConfig.DEFAULTS)
                .prepare(PARCEL, "cdc.shop.parcel")
                .block(Codecs.LIMIT);

        String id = "{\"name\":\"id\",\"type\":{\"type\":\"int\",\"connect.parameters\":{\"tidb_type\":\"INT\"}}}";
        String head = "{\"type\":\"record\",\"name\":\"parcel\",\"namespace\":\"default.shop\",\"fields\":[" + id;
        assertThat(json(registry.versions("cdc_shop_parcel-key").get(0))).isEqualTo(json(head + "]}"));
        assertThat(json(registry.versions("cdc_shop_parcel-value").get(0))).isEqualTo(json(head + """
                ,{"name":"fee","default":null,"type":["null",{"type":"bytes","logicalType":"decimal","precision":8,"scale":2,
                                                              "connect.parameters":{"tidb_type":"DECIMAL"}}]},
                {"name":"_tidb_op","type":"string","default":""},
                {"name":"_tidb_commit_ts","type":"long","default":0},
                {"name":"_tidb_commit_physical_time","type":"long","default":0}]}"""));
    }

    @Test
    void everyTypeHasItsCarrier() throws IOException {
        Table table = Tables.table(
                "1S.t-1",
                optional("tiny", ColumnType.of(DataType.TINYINT).asUnsigned()),
                optional("uint", ColumnType.of(DataType.INT).asUnsigned()),
                optional("big", ColumnType.of(DataType.BIGINT).asUnsigned()),
                optional("f", DataType.FLOAT),
                optional("d", DataType.DOUBLE),
                optional("dec", ColumnType.of(DataType.DECIMAL, 8, 2)),
                optional("bit", ColumnType.of(DataType.BIT, 9, 0)),
                optional("e", ColumnType.labelled(DataType.ENUM, List.of("a,b", "c"))),
                optional("s", ColumnType.labelled(DataType.SET, List.of("x", "y", "z"))),
                optional("y", DataType.YEAR),
                optional("day", DataType.DATE),
                optional("b", DataType.VARBINARY),
                optional("9lives", DataType.TEXT));
        RowChange change = insert(
                table,
                255,
                4294967295L,
                "18446744073709551615",
                "0.1",
                "3",
                "-1.29",
                258,
                1,
                5,
                2031,
                "0000-00-00",
                new byte[] {-1},
                "é");

        GenericRecord record = read(encode("", change).value());

        assertThat(record.getSchema().getFullName()).isEqualTo("default._1S.t_1");
        assertThat(values(record))
                .containsExactly(
                        255,
                        4294967295L,
                        -1L,
                        0.1f,
                        3.0,
                        bytes(0xFF, 0x7F),
                        bytes(1, 2),
                        "a,b",
                        "x,z",
                        2031,
                        "0000-00-00",
                        bytes(0xFF),
                        "é");
        assertThat(json(record.getSchema()).findValuesAsString("tidb_type"))
                .containsExactly(
                        "INT UNSIGNED",
                        "INT UNSIGNED",
                        "BIGINT UNSIGNED",
                        "FLOAT",
                        "DOUBLE",
                        "DECIMAL",
                        "BIT",
                        "ENUM",
                        "SET",
                        "YEAR",
                        "DATE",
                        "BLOB",
                        "TEXT");
        assertThat(json(record.getSchema()).findValuesAsString("allowed")).containsExactly("a\\,b,c", "x,y,z");
        assertThat(record.getSchema().getField("_9lives").getProp("millrace.name"))
                .isEqualTo("9lives");

        registry.allowAnyChange("_1S_t_1-value");
        GenericRecord strings =
                read(encode("&avro-decimal-handling-mode=string&avro-bigint-unsigned-handling-mode=string", change)
                        .value());
        assertThat(values(strings)).containsSubsequence("18446744073709551615", "-1.29");
    }

    @Test
    void nullStaysNullInAColumnWithADefault() throws IOException {
        Table table = Tables.table(
                "a.b",
                required("id", DataType.INT),
                new Column("qty", ColumnType.of(DataType.INT), true, "7"),
                new Column("roll", ColumnType.of(DataType.INT), true, "(rand() * 6)"),
                new Column("rate", ColumnType.of(DataType.FLOAT), false, "0.1"),
                new Column("big", ColumnType.of(DataType.BIGINT).asUnsigned(), false, "18446744073709551615"),
                new Column("flags", ColumnType.of(DataType.BIT, 9, 0), false, "511"),
                new Column("fee", ColumnType.of(DataType.DECIMAL, 8, 2), true, "1.00"),
                new Column("at", ColumnType.of(DataType.TIMESTAMP), true, "CURRENT_TIMESTAMP"));

        GenericRecord record = read(
                encode("", insert(table, 1, null, null, 2, 3, 4, null, null)).value());

        assertThat(record.get("qty")).isNull();
        assertThat(json(record.getSchema()).at("/fields/1/type/1").stringValue())
                .isEqualTo("null");
        assertThat(json(record.getSchema()).findValues("default"))
                .hasToString("[7, null, 0.1, -1, \"\\u0001ÿ\", null, \"CURRENT_TIMESTAMP\"]");
    }

    @Test
    void aDeleteIsATombstoneOrItsTsoOrTheOldRow() throws IOException {
        RowChange delete = Tables.delete(PARCEL, 7, "0.01");

        assertThat(values(read(encode("", delete).key()))).containsExactly(7);
        assertThat(encode("", delete).value()).isNull();
        assertThat(encode(WATERMARK_MODE, delete).value())
                .startsWith(3)
                .endsWith(TSO)
                .hasSize(9);
        GenericRecord full =
                read(encode("&avro-include-before-value=true", delete).value());
        assertThat(values(full)).startsWith(7, bytes(1)).endsWith("d").hasSize(4);
    }

    @Test
    void anUpdateMayCarryItsOldRow() throws IOException {
        RowChange update = Tables.update(PARCEL, row(7, null), row(7, "0.01"));

        GenericRecord record = read(encode(WATERMARK_MODE + "&avro-include-before-value=true", update)
                .value());

        var before = (GenericRecord) record.get("_ticdc_before");
        assertThat(values(record)).containsExactly(7, bytes(1), before, "u", Tables.COMMIT.ts(), 1_750_000_000_000L);
        assertThat(values(before)).containsExactly(7, null);
        assertThat(before.getSchema().getFullName()).isEqualTo("default.shop.parcel_before");
    }

    @Test
    void ddlAndWatermarksNeedWatermarkMode() {
        SchemaChange ddl = Tables.ddl("shop.parcel", DdlKind.ADD_COLUMN, "ALTER TABLE parcel ADD x INT");
        Encoder with = encoder(WATERMARK_MODE, ReplicaConfig.DEFAULTS);
        Encoder without = encoder("&avro-enable-watermark=true", ReplicaConfig.DEFAULTS);

        assertThat(with.ddl(ddl).map(Codecs::text)).contains("""
                \1{"query":"ALTER TABLE parcel ADD x INT","type":5,"schema":"shop","table":"parcel","commitTs":458752000000000003}""");
        assertThat(with.watermark(Tables.COMMIT.ts()).orElseThrow().value())
                .startsWith(2)
                .endsWith(TSO)
                .hasSize(9);
        assertThat(without.ddl(ddl)).isEmpty();
        assertThat(without.watermark(1)).isEmpty();
    }

    @Test
    void theChecksumIsTiDbs() throws IOException {
        Table table = Tables.table(
                "a.b",
                required("i", DataType.INT),
                optional("t", DataType.TEXT),
                optional("n", DataType.INT),
                PARCEL.columns().get(1));

        GenericRecord record = read(Codecs.prepare(encoder("", Codecs.CHECKED), table)
                .encode(insert(table, 7, "Ada", null, "12.50"))
                .value());

        assertThat(values(record)).endsWith("4096804205", false, 0);
    }

    @Test
    void aRowFromACorruptTransactionSaysSo() throws IOException {
        var change = new RowChange(PARCEL, Operation.INSERT, null, row(7, null), Tables.COMMIT.asCorrupted(), 0);

        Message message = Codecs.prepare(encoder("", Codecs.CHECKED), PARCEL).encode(change);

        assertThat(read(message.value()).get("_tidb_corrupted")).isEqualTo(true);
    }

    @Test
    void theChecksumTakesNumbersForLabelsWidenedFloatsAndUtc() throws IOException {
        Table table = Tables.table(
                "a.b",
                required("i", DataType.INT),
                optional("f", DataType.FLOAT),
                optional("e", ColumnType.labelled(DataType.ENUM, List.of("s", "m"))),
                optional("b", ColumnType.of(DataType.BIT, 3, 0)),
                optional("ts", DataType.TIMESTAMP));
        var expected = new CRC32();
        expected.update(ByteBuffer.allocate(36)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(-1)
                .putDouble(0.1f)
                .putLong(2)
                .putLong(5)
                .putInt(19)
                .array());
        expected.update("2031-04-05 06:07:08".getBytes(UTF_8));

        RowEncoder rows = Codecs.prepare(encoder("&time-zone=+01:00", Codecs.CHECKED), table);
        GenericRecord record = read(rows.encode(insert(table, -1, "0.1", 2, 5, "2031-04-05 06:07:08"))
                .value());

        assertThat(values(record)).contains("2031-04-05 07:07:08", Long.toString(expected.getValue()));
    }

    @Test
    void aMissingValueNamesItsRowAndLeavesNothingBehind() throws IOException {
        RowEncoder rows = Codecs.prepare(encoder("", ReplicaConfig.DEFAULTS), PARCEL);

        FeedException failure =
                catchThrowableOfType(FeedException.class, () -> rows.encode(insert(PARCEL, 7, Tables.ABSENT)));

        assertThat(failure).hasMessageContaining("'fee'");
        assertThat(failure.culprit().map(Culprit::key)).contains("id=7");
        assertThat(values(read(rows.encode(insert(PARCEL, 8, null)).key()))).containsExactly(8);
    }

    @Test
    void theKeyIsTheHandleKeyInTableOrder() throws IOException {
        Table columns = Tables.table(
                "a.b", required("a", DataType.INT), optional("n", DataType.INT), required("b", DataType.INT));
        Table unique = Tables.withKeys(columns, List.of(), new UniqueKey("u", List.of(2, 0)));

        assertThat(values(read(encode("", insert(unique, 1, 2, 3)).key()))).containsExactly(1, 3);
        assertThatThrownBy(() -> encode("", insert(Tables.withKeys(columns, List.of()), 1, 2, 3)))
                .hasMessageContaining("a.b has no primary key");
    }

    @Test
    void inspectionChecksTheRegistryAndWarnsOfSharedTopicsWithoutRegistering() {
        Format format = Codecs.format("protocol=avro&schema-registry=" + registry.url());
        Map<Table, String> topics = Map.of(PARCEL, "all", Tables.simple("a.b"), "all", Tables.simple("a.c"), "own");

        Format.Findings findings = format.inspect(Codecs.CONTEXT, topics).block(Codecs.LIMIT);

        assertThat(findings.problems()).isEmpty();
        assertThat(findings.warnings()).singleElement().asString().contains("a.b and shop.parcel", "'all'");
        assertThat(registry.versions("own-value")).isEmpty();
        registry.failWith(503);
        assertThat(format.inspect(Codecs.CONTEXT, topics).block(Codecs.LIMIT).problems())
                .singleElement()
                .asString()
                .contains("HTTP 503");
    }

    private Message encode(String options, RowChange change) {
        return Codecs.prepare(encoder(options, ReplicaConfig.DEFAULTS), change.table())
                .encode(change);
    }

    private Encoder encoder(String options, ReplicaConfig replica) {
        Encoder encoder = Codecs.format("protocol=avro&schema-registry=" + registry.url() + options, replica)
                .encoder(Codecs.CONTEXT);
        encoders.add(encoder);
        return encoder;
    }

    private GenericRecord read(byte[] framed) throws IOException {
        assertThat(framed[0]).isZero();
        var in = DecoderFactory.get().binaryDecoder(framed, 5, framed.length - 5, null);
        GenericRecord record = new GenericDatumReader<GenericRecord>(
                        registry.schema(ByteBuffer.wrap(framed).getInt(1)))
                .read(null, in);
        assertThat(in.isEnd()).isTrue();
        return record;
    }

    private static List<Object> values(GenericRecord record) {
        return record.getSchema().getFields().stream()
                .map(field -> record.get(field.pos()))
                .map(value -> value instanceof CharSequence text ? text.toString() : value)
                .toList();
    }

    private static ByteBuffer bytes(int... values) {
        ByteBuffer bytes = ByteBuffer.allocate(values.length);
        Arrays.stream(values).forEach(value -> bytes.put((byte) value));
        return bytes.flip();
    }

    private static JsonNode json(Object text) {
        return JsonMapper.shared().readTree(text.toString());
    }
}
