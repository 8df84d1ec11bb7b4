package dev.millrace.codec.canal;

import static dev.millrace.support.Tables.PARCEL;
import static dev.millrace.support.Tables.insert;
import static dev.millrace.support.Tables.optional;
import static dev.millrace.support.Tables.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.millrace.change.Column;
import dev.millrace.change.ColumnType;
import dev.millrace.change.Culprit;
import dev.millrace.change.DataType;
import dev.millrace.change.DdlKind;
import dev.millrace.change.FeedException;
import dev.millrace.change.RowChange;
import dev.millrace.change.SchemaChange;
import dev.millrace.change.Table;
import dev.millrace.codec.Codecs;
import dev.millrace.codec.Encoder;
import dev.millrace.codec.Message;
import dev.millrace.codec.RowEncoder;
import dev.millrace.support.Tables;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CanalEncoderTest {
    private static final String EXTENDED = "&enable-tidb-extension=true";
    private static final RowChange NEW_FEE = Tables.update(PARCEL, row(7, "9.00"), row(7, "12.50"));

    @Test
    void anUpdateIsSpeltAsTiCdcSpellsIt() {
        Message message = rows(EXTENDED, PARCEL).encode(NEW_FEE);

        assertThat(message.key()).isNull();
        assertThat(Codecs.text(message)).isEqualTo("""
                {"id":0,"database":"shop","table":"parcel","pkNames":["id"],"isDdl":false,"type":"UPDATE",\
                "es":1750000000000,"ts":1750000000140,"sql":"","sqlType":{"id":4,"fee":3},\
                "mysqlType":{"id":"int","fee":"decimal"},"old":[{"id":"7","fee":"9.00"}],\
                "data":[{"id":"7","fee":"12.50"}],"_tidb":{"commitTs":458752000000000003}}""");
    }

    @Test
    void onlyAnUpdateHasOldValuesAndAbsentOnesAreLeftOut() {
        assertThat(encode("", Tables.delete(PARCEL, 7, null)))
                .contains("\"DELETE\"")
                .endsWith("\"old\":null,\"data\":[{\"id\":\"7\",\"fee\":null}]}");
        assertThat(encode("", insert(PARCEL, Tables.ABSENT, "1.00")))
                .endsWith("\"old\":null,\"data\":[{\"fee\":\"1.00\"}]}");
    }

    @Test
    void pkNamesAreInTableOrder() {
        assertThat(encode("", insert(Tables.withKeys(PARCEL, List.of(1, 0)), 7, "1.00")))
                .contains("\"pkNames\":[\"id\",\"fee\"]");
        assertThat(encode("", insert(Tables.withKeys(PARCEL, List.of()), 7, "1.00")))
                .contains("\"pkNames\":[]");
    }

    @Test
    void ddlAndWatermarksHaveNoRows() {
        SchemaChange drop = Tables.ddl("shop.parcel", DdlKind.DROP_TABLE, "DROP\nTABLE \"parcel\"");

        assertThat(encoder(EXTENDED).ddl(drop).map(Codecs::text)).contains("""
                {"id":0,"database":"shop","table":"parcel","pkNames":null,"isDdl":true,"type":"ERASE",\
                "es":1750000000000,"ts":1750000000140,"sql":"DROP\\nTABLE \\"parcel\\"","sqlType":null,"mysqlType":null,\
                "data":null,"old":null,"_tidb":{"commitTs":458752000000000003}}""");
        assertThat(encoder(EXTENDED).watermark(Tables.COMMIT.ts()).map(Codecs::text))
                .contains("""
                {"id":0,"database":"","table":"","pkNames":null,"isDdl":false,"type":"TIDB_WATERMARK",\
                "es":1750000000000,"ts":1750000000140,"sql":"","sqlType":null,"mysqlType":null,\
                "data":null,"old":null,"_tidb":{"watermarkTs":458752000000000003}}""");
        assertThat(Codecs.text(encoder("").ddl(drop).orElseThrow())).endsWith("\"old\":null}");
        assertThat(encoder("").watermark(1)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "TINYINT, 127, -6",
        "TINYINT, 128, 5",
        "TINYINT, , -6",
        "SMALLINT, 32767, 5",
        "SMALLINT, 32768, 4",
        "MEDIUMINT, 9000000, 4",
        "INT, 2147483647, 4",
        "INT, 2147483648, -5",
        "BIGINT, 9223372036854775807, -5",
        "BIGINT, 9223372036854775813, 3"
    })
    void theSqlTypeOfAnUnsignedColumnFollowsItsValue(DataType kind, String value, int code) {
        Column column = optional("u", ColumnType.of(kind).asUnsigned());
        Table table = Tables.table("a.b", optional("id", DataType.INT), column, optional("z", DataType.JSON));

        assertThat(encode("", insert(table, 1, value, null)))
                .contains("\"sqlType\":{\"id\":4,\"u\":" + code + ",\"z\":12}");
    }

    @Test
    void textIsEscapedAndBytesAreOneCharacterEach() {
        Table table = Tables.table("a.b", optional("t\"", DataType.TEXT), optional("b", DataType.BLOB));

        assertThat(encode("", insert(table, "<a>&\"\\\t\r\n\b\0 é😀", new byte[] {0, 'A', (byte) 0x80, (byte) 0xFF})))
                .endsWith(
                        "[{\"t\\\"\":\"\\u003ca\\u003e\\u0026\\\"\\\\\\t\\r\\n\\u0008\\u0000 é😀\",\"b\":\"\\u0000A\u0080ÿ\"}]}");
    }

    @Test
    void aLargeValueLeavesNothingBehindForTheNextRow() {
        Table table = Tables.table("a.b", optional("b", DataType.LONGBLOB));
        RowEncoder rows = rows("", table);

        assertThat(Codecs.text(rows.encode(insert(table, new Object[] {new byte[300_000]}))))
                .endsWith(":\"" + "\\u0000".repeat(300_000) + "\"}]}");
        assertThat(Codecs.text(rows.encode(insert(table, "x")))).isEqualTo(encode("", insert(table, "x")));
    }

    @Test
    void onlyTimestampsMoveToTheZoneAndLabelsAreAnOption() {
        Table table = Tables.table(
                "a.b",
                optional("ts", ColumnType.of(DataType.TIMESTAMP, 0, 2)),
                optional("zero", DataType.TIMESTAMP),
                optional("dt", DataType.DATETIME),
                optional("e", ColumnType.labelled(DataType.ENUM, List.of("s", "m"))),
                optional("s", ColumnType.labelled(DataType.SET, List.of("a", "b", "c"))));
        RowChange change = insert(table, "2031-04-05 20:00:00.50", "0000-00-00 00:00:00", "2031-04-05 20:00:00", 2, 5);

        assertThat(encode("&time-zone=+05:45&enum-as-label=true", change)).endsWith("""
                [{"ts":"2031-04-06 01:45:00.50","zero":"0000-00-00 00:00:00","dt":"2031-04-05 20:00:00","e":"m","s":"a,c"}]}""");
        assertThat(encode("", change)).contains("\"ts\":\"2031-04-05 20:00:00.50\"", "\"e\":\"2\",\"s\":\"5\"");
        assertThat(encode("&enum-as-label=true", insert(table, null, null, null, 0, 0)))
                .endsWith("\"e\":\"\",\"s\":\"\"}]}");
        FeedException failure = catchThrowableOfType(
                FeedException.class, () -> encode("&enum-as-label=true", insert(table, "k", null, null, 3, 0)));
        assertThat(failure).hasMessage("Column 'e' has no label for its value 3.");
        assertThat(failure.culprit().map(Culprit::key)).contains("ts=k");
    }

    @Test
    void oldMayHoldChangedColumnsAlone() {
        String option = "&only-output-updated-columns=true";

        assertThat(encode(option, NEW_FEE)).contains("\"old\":[{\"fee\":\"9.00\"}]");
        assertThat(encode(option, Tables.update(PARCEL, row(7, null), row(7, "1.00"))))
                .contains("\"old\":[{\"fee\":null}]");
        assertThat(encode(option, Tables.update(PARCEL, row(7, null), row(7, null))))
                .contains("\"old\":[{}]");
    }

    @Test
    void contentCompatibleAddsTypeParameters() {
        Table table = Tables.table(
                "a.b",
                optional("i", DataType.INT),
                optional("u", new ColumnType(DataType.INT, true, true, 0, 0, List.of())),
                optional("y", ColumnType.of(DataType.YEAR).asUnsigned()),
                optional("d", ColumnType.of(DataType.DATETIME, 0, 3)),
                optional("v", ColumnType.of(DataType.VARCHAR, 40, 0)),
                optional("e", ColumnType.labelled(DataType.ENUM, List.of("s", "it's"))));

        assertThat(encode("&content-compatible=true", NEW_FEE))
                .contains("\"fee\":\"decimal(8,2)\"},\"old\":[{\"fee\":\"9.00\"}]");
        assertThat(encode("&content-compatible=true", insert(table, new Object[6])))
                .contains("""
                {"i":"int(11)","u":"int(10) unsigned zerofill","y":"year(4)","d":"datetime(3)","v":"varchar(40)","e":"enum('s','it''s')"}""");
    }

    @Test
    void deletesAndOversizedRowsMayCarryTheirKeyAlone() {
        String keyOnly = EXTENDED + "&large-message-handle-option=handle-key-only";
        Table keyless = Tables.withKeys(PARCEL, List.of());
        String trimmed = "\"sqlType\":{\"id\":4},\"mysqlType\":{\"id\":\"int\"},\"old\":";

        assertThat(encode("&delete-only-output-handle-key-columns=true", Tables.delete(PARCEL, 7, "9.00")))
                .endsWith(trimmed + "null,\"data\":[{\"id\":\"7\"}]}");
        assertThat(encode("&delete-only-output-handle-key-columns=true", Tables.delete(keyless, 7, "9.00")))
                .contains("9.00");
        assertThat(Codecs.text(rows(keyOnly, PARCEL).encodeKeyOnly(NEW_FEE).orElseThrow()))
                .endsWith(trimmed + """
                [{"id":"7"}],"data":[{"id":"7"}],"_tidb":{"commitTs":458752000000000003,"onlyHandleKey":true}}""");
        assertThat(rows(keyOnly, keyless).encodeKeyOnly(insert(keyless, 7, null)))
                .isEmpty();
        assertThat(rows(EXTENDED, PARCEL).encodeKeyOnly(NEW_FEE)).isEmpty();
    }

    private static String encode(String options, RowChange change) {
        return Codecs.text(rows(options, change.table()).encode(change));
    }

    private static RowEncoder rows(String options, Table table) {
        return Codecs.prepare(encoder(options), table);
    }

    private static Encoder encoder(String options) {
        return Codecs.format("protocol=canal-json" + options).encoder(Codecs.CONTEXT);
    }
}
