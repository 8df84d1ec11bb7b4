package dev.millrace.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.change.Column;
import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import dev.millrace.change.Operation;
import dev.millrace.change.RowChange;
import dev.millrace.change.Table;
import dev.millrace.config.ReplicaConfig;
import dev.millrace.support.MockRegistry;
import dev.millrace.support.Tables;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RoundTripTest {
    private final RandomRows rows = new RandomRows();
    private final MockRegistry registry = MockRegistry.start();

    @AfterEach
    void stop() {
        registry.close();
    }

    @ParameterizedTest
    @CsvSource({
        "canal-json&enable-tidb-extension=true, false",
        "canal-json&enable-tidb-extension=true&content-compatible=true&enum-as-label=true&time-zone=-03:30, false",
        "avro&enable-tidb-extension=true&avro-include-before-value=true, false",
        "avro&avro-include-before-value=true&time-zone=Asia/Kathmandu, true"
    })
    void decodingAnEncodedRowGivesItBack(String options, boolean checksum) {
        Format format = format(options, checksum);
        try (Encoder encoder = format.encoder(Codecs.CONTEXT);
                Decoder decoder = format.decoder(Codecs.CONTEXT)) {
            for (int tables = 0; tables < 8; tables++) {
                Table table = rows.table();
                RowEncoder rowEncoder = Codecs.prepare(encoder, table);
                for (int changes = 0; changes < 40; changes++) {
                    RowChange change = rows.change(table);

                    var event = (Decoded.RowEvent) Codecs.decode(decoder, rowEncoder.encode(change));

                    assertThat(event)
                            .isEqualTo(new Decoded.RowEvent(
                                    event.table(),
                                    change.operation(),
                                    change.before(),
                                    change.after(),
                                    change.commit().ts(),
                                    false));
                    assertThat(event.table().name()).isEqualTo(table.name());
                    assertThat(event.table().primaryKey()).isEqualTo(table.primaryKey());
                    assertThat(names(event.table())).isEqualTo(names(table));
                }
            }
        }
    }

    @Test
    void noFlippedBitOrTruncationGivesAWrongRow() {
        Format format = format("avro", true);
        var failures = new EnumMap<ErrorCode, Integer>(ErrorCode.class);
        try (Encoder encoder = format.encoder(Codecs.CONTEXT);
                Decoder decoder = format.decoder(Codecs.CONTEXT)) {
            Table table = rows.table();
            RowChange change = new RowChange(
                    table, Operation.INSERT, null, rows.change(table).row(), Tables.COMMIT, 0);
            Message message = Codecs.prepare(encoder, table).encode(change);
            for (int bit = 0; bit < message.value().length * Byte.SIZE; bit++) {
                byte[] flipped = message.value().clone();
                flipped[bit / Byte.SIZE] ^= (byte) (1 << (bit % Byte.SIZE));
                try {
                    // Some bits carry no part of the row: the TSO's counter, and a varint's spare ones.
                    var event = (Decoded.RowEvent) Codecs.decode(decoder, new Message(message.key(), flipped));
                    assertThat(event.after()).as("bit %d", bit).isEqualTo(change.after());
                } catch (FeedException e) {
                    assertThat(e).hasMessageContaining("offset 42 of partition 1 of topic events");
                    failures.merge(e.code(), 1, Integer::sum);
                }
            }
            for (int length = 0; length < message.value().length; length++) {
                var cut = new Message(message.key(), Arrays.copyOf(message.value(), length));
                assertThatThrownBy(() -> Codecs.decode(decoder, cut)).isInstanceOf(FeedException.class);
            }
        }
        assertThat(failures).containsKeys(ErrorCode.CORRUPTED_DATA, ErrorCode.UNDECODABLE_EVENT);
    }

    private Format format(String options, boolean checksum) {
        return Codecs.format(
                "protocol=" + options + "&schema-registry=" + registry.url(),
                checksum ? Codecs.CHECKED : ReplicaConfig.DEFAULTS);
    }

    private static List<String> names(Table table) {
        return table.columns().stream().map(Column::name).toList();
    }
}
