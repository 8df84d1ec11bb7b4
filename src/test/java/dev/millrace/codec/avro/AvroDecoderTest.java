package dev.millrace.codec.avro;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.change.ColumnType;
import dev.millrace.change.DataType;
import dev.millrace.change.DdlKind;
import dev.millrace.change.FeedException;
import dev.millrace.change.Operation;
import dev.millrace.change.RowChange;
import dev.millrace.change.Table;
import dev.millrace.codec.Codecs;
import dev.millrace.codec.Decoded;
import dev.millrace.codec.Decoder;
import dev.millrace.codec.Encoder;
import dev.millrace.codec.Format;
import dev.millrace.codec.Message;
import dev.millrace.support.MockRegistry;
import dev.millrace.support.Tables;
import java.util.EnumSet;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class AvroDecoderTest {
    // As TiCDC writes them: a FLOAT carried as double, a union with null last, and a checksum field left empty.
    private static final String FOREIGN = """
            {"type":"record","name":"parcel","namespace":"default.shop","fields":[
             {"name":"w","type":[{"type":"double","connect.parameters":{"tidb_type":"FLOAT"}},"null"],"default":1},
             {"name":"note","type":{"type":"string","connect.parameters":{"tidb_type":"TEXT"}}},
             {"name":"_tidb_op","type":"string","default":""},
             {"name":"_tidb_row_level_checksum","type":"string","default":""},
             {"name":"_tidb_corrupted","type":"boolean","default":false}]}""";

    private final MockRegistry registry = MockRegistry.start();
    private final Format format = Codecs.format(
            "protocol=avro&avro-enable-watermark=true&time-zone=Europe/Oslo&schema-registry=" + registry.url(),
            Codecs.CHECKED);
    private final Encoder encoder = format.encoder(Codecs.CONTEXT);
    private final Decoder decoder = format.decoder(Codecs.CONTEXT);

    @AfterEach
    void stop() {
        encoder.close();
        decoder.close();
        registry.close();
    }

    @Test
    void readsByTheWritersSchemaAndFetchesItOnce() {
        var event = (Decoded.RowEvent) Codecs.decode(decoder, foreign(false));

        assertThat(event.table().name()).isEqualTo(Tables.PARCEL.name());
        assertThat(event.operation()).isEqualTo(Operation.UPDATE);
        assertThat(event.after()).isEqualTo(Tables.row("1.1", "hi"));
        assertThat(((Decoded.RowEvent) Codecs.decode(decoder, foreign(false))).table())
                .isSameAs(event.table());
        assertThat(registry.requests()).isEqualTo(1);
    }

    @Test
    void readsDeletesDdlAndWatermarks() {
        Message delete = Codecs.prepare(encoder, Tables.PARCEL).encode(Tables.delete(Tables.PARCEL, 7, null));
        Table key = Tables.table("shop.parcel", Tables.PARCEL.columns().get(0));
        long ts = Tables.COMMIT.ts();

        assertThat(Codecs.decode(decoder, delete))
                .isEqualTo(new Decoded.RowEvent(key, Operation.DELETE, Tables.row(7), null, ts, false));
        assertThat(Codecs.decode(decoder, new Message(delete.key(), null)))
                .isEqualTo(new Decoded.RowEvent(key, Operation.DELETE, Tables.row(7), null, 0, false));
        assertThat(Codecs.decode(decoder, encoder.watermark(ts).orElseThrow())).isEqualTo(new Decoded.Watermark(ts));
        for (DdlKind kind : EnumSet.complementOf(EnumSet.of(DdlKind.ALTER_TABLE))) {
            assertThat(Codecs.decode(
                            decoder, encoder.ddl(Tables.ddl("a.b", kind, "sql")).orElseThrow()))
                    .isEqualTo(new Decoded.Ddl(Tables.name("a.b"), kind, "sql", ts));
        }
    }

    @Test
    void theChecksumTellsApartTheHourThatRepeats() {
        Table table = Tables.table(
                "a.b",
                Tables.required("id", DataType.INT),
                Tables.optional("made", DataType.TIMESTAMP),
                Tables.optional("changed", DataType.TIMESTAMP));
        RowChange change = Tables.insert(table, 1, "2031-10-26 00:30:00", "2031-10-26 01:30:00");
        Message message = Codecs.prepare(encoder, table).encode(change);

        assertThat(StringUtils.countMatches(Codecs.text(message), "2031-10-26 02:30:00"))
                .isEqualTo(2);
        assertThat(((Decoded.RowEvent) Codecs.decode(decoder, message)).after()).isEqualTo(change.after());
    }

    @Test
    void anEmptyLabelStillVerifies() {
        Table table = Tables.table(
                "a.b",
                Tables.required("id", DataType.INT),
                Tables.optional("e", ColumnType.labelled(DataType.ENUM, List.of("a", ""))));

        Message message = Codecs.prepare(encoder, table).encode(Tables.insert(table, 1, 0));

        assertThat(((Decoded.RowEvent) Codecs.decode(decoder, message)).after()).isEqualTo(Tables.row(1, 2));
    }

    @Test
    void whatCannotBeTrustedIsAnErrorWithItsPlace() {
        int id = registry.add("foreign", FOREIGN);
        int plain = registry.add(
                "plain", "{\"type\":\"record\",\"name\":\"r\",\"fields\":[{\"name\":\"n\",\"type\":\"int\"}]}");

        assertUndecodable(new Message(null, new AvroOutput().frame(999, out -> {})), "has no schema with id 999");
        assertUndecodable(
                new Message(null, new AvroOutput().frame(plain, out -> out.writeInt(1))), "'n' of r has no tidb_type");
        assertUndecodable(new Message(null, "{\"id\":0}".getBytes(UTF_8)), "zero byte");
        assertUndecodable(new Message(null, null), "delete without a key");
        assertUndecodable(foreign(true), "marked the row as corrupted");
        byte[] boastful = new AvroOutput().frame(id, out -> {
            out.writeIndex(1);
            out.writeLong(Integer.MAX_VALUE - 16);
        });
        assertUndecodable(new Message(null, boastful), "claims 2147483631 bytes");
    }

    private void assertUndecodable(Message message, String reason) {
        assertThatThrownBy(() -> Codecs.decode(decoder, message))
                .isInstanceOf(FeedException.class)
                .hasMessageContainingAll("offset 42 of partition 1 of topic events", reason);
    }

    private Message foreign(boolean corrupted) {
        return new Message(new byte[0], new AvroOutput().frame(registry.add("foreign", FOREIGN), out -> {
                    out.writeIndex(0);
                    out.writeDouble(1.1f);
                    out.writeString("hi");
                    out.writeString("u");
                    out.writeString("");
                    out.writeBoolean(corrupted);
                }));
    }
}
