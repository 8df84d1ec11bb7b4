package dev.millrace.codec.canal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.millrace.change.DdlKind;
import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import dev.millrace.change.Operation;
import dev.millrace.change.SchemaChange;
import dev.millrace.change.Tso;
import dev.millrace.codec.Codecs;
import dev.millrace.codec.Decoded;
import dev.millrace.codec.Decoder;
import dev.millrace.codec.Encoder;
import dev.millrace.codec.Format;
import dev.millrace.codec.Message;
import dev.millrace.support.Tables;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CanalDecoderTest {
    // As TiCDC writes it: mysqlType in another order, and an empty key.
    private static final String UPDATE = """
            {"id":0,"database":"shop","table":"parcel","pkNames":["id"],"isDdl":false,"type":"UPDATE","es":1750000000000,\
            "ts":1750000000140,"sql":"","sqlType":{"id":4,"fee":3},"mysqlType":{"fee":"decimal(8,2)","id":"int"},\
            "old":[{"fee":null}],"data":[{"id":"7","fee":"12.50"}],"_tidb":{"commitTs":458752000000000003}}""";

    private final Format format = Codecs.format("protocol=canal-json&enable-tidb-extension=true");
    private final Decoder decoder = format.decoder(Codecs.CONTEXT);

    @Test
    void readsTiCdcsUpdateAndFillsInUnchangedOldValues() {
        var event = (Decoded.RowEvent) decode(UPDATE);

        assertThat(event)
                .isEqualTo(new Decoded.RowEvent(
                        Tables.PARCEL,
                        Operation.UPDATE,
                        Tables.row(7, null),
                        Tables.row(7, "12.50"),
                        Tables.COMMIT.ts(),
                        false));
        assertThat(((Decoded.RowEvent) decode(UPDATE)).table()).isSameAs(event.table());
    }

    @Test
    void readsOlderAndPlainerRecords() {
        var delete =
                (Decoded.RowEvent) decode(UPDATE.replace("UPDATE", "DELETE").replaceAll(",\"_tidb.*", "}"));
        var claim = (Decoded.RowEvent) decode(UPDATE.replace("003}", "003,\"claimCheckLocation\":\"x\"}"));

        assertThat(delete.before()).isEqualTo(Tables.row(7, "12.50"));
        assertThat(delete.commitTs()).isEqualTo(Tso.ofMillis(1_750_000_000_000L));
        assertThat(claim.keyOnly()).isTrue();
    }

    @Test
    void readsDdlAndWatermarks() {
        Encoder encoder = format.encoder(Codecs.CONTEXT);
        SchemaChange ddl = Tables.ddl("shop.parcel", DdlKind.TRUNCATE_TABLE, "TRUNCATE parcel");

        assertThat(Codecs.decode(decoder, encoder.ddl(ddl).orElseThrow()))
                .isEqualTo(new Decoded.Ddl(ddl.tableName(), ddl.kind(), ddl.sql(), Tables.COMMIT.ts()));
        assertThat(Codecs.decode(decoder, encoder.watermark(99).orElseThrow())).isEqualTo(new Decoded.Watermark(99));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "|", textBlock = """
            "id":"7"       | "id":"seven"
            "id":"7"       | "id":7
            "id":"7"       | "id":"7","id":"8"
            "id":"7"       | "id":"7","more":"8"
            "data":[       | "data":[{"id":"6"},
            "UPDATE"       | "UPSERT"
            "shop"         | null
            "pkNames":["id | "pkNames":["no
            decimal(8,2)   | decimal(x)
            003}}          | 003}}{}
            """)
    void aDamagedRecordIsAnErrorWithItsPlace(String part, String damaged) {
        assertUndecodable(UPDATE.replace(part, damaged));
    }

    @Test
    void soIsEveryTruncationAndAFloodOfTokens() {
        for (int length = 0; length < UPDATE.length(); length++) {
            assertUndecodable(UPDATE.substring(0, length));
        }
        assertUndecodable(UPDATE.replace("\"sql\":\"\"", "\"sql\":[" + "[],".repeat(100_000) + "[]]"));
    }

    private void assertUndecodable(String json) {
        FeedException failure = catchThrowableOfType(FeedException.class, () -> decode(json));

        assertThat(failure).hasMessageContaining("offset 42 of partition 1 of topic events");
        assertThat(failure.code()).isEqualTo(ErrorCode.UNDECODABLE_EVENT);
    }

    private Decoded decode(String json) {
        return Codecs.decode(decoder, new Message(new byte[0], json.getBytes(UTF_8)));
    }
}
