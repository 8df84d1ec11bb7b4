package dev.millrace.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.change.Operation;
import dev.millrace.change.Row;
import dev.millrace.codec.Codecs;
import dev.millrace.codec.Decoded;
import dev.millrace.codec.Decoder;
import dev.millrace.codec.Message;
import dev.millrace.support.MockRegistry;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.commons.lang3.function.Failable;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Rebuilds tables from Avro topics with Millrace's decoder, and recomputes each checksum as a consumer without it would. */
final class AvroReplica implements AutoCloseable {
    private final MockRegistry registry;
    private final Decoder decoder;
    private final Map<Integer, GenericDatumReader<GenericRecord>> readers = new HashMap<>();
    private final Map<String, Map<String, Decoded.RowEvent>> tables = new HashMap<>();
    private final Set<List<Object>> seen = new HashSet<>();
    private final List<String> statements = new ArrayList<>();
    private long rows;
    private long checksums;
    private long watermarks;

    AvroReplica(MockRegistry registry) {
        this.registry = registry;
        this.decoder =
                Codecs.format("protocol=avro&schema-registry=" + registry.url()).decoder(Codecs.CONTEXT);
    }

    void apply(ConsumerRecord<byte[], byte[]> record) {
        Decoded decoded = Codecs.decode(decoder, new Message(record.key(), record.value()));
        if (decoded instanceof Decoded.RowEvent event) {
            apply(event, record.value());
        } else if (decoded instanceof Decoded.Ddl ddl) {
            statements.add(ddl.sql());
        } else {
            watermarks++;
        }
    }

    List<List<String>> rowsOf(String table) {
        return values(table, "id", "note", "fee", "size", "weight", "made");
    }

    List<List<String>> values(String table, String... columns) {
        return tables.getOrDefault(table, Map.of()).values().stream()
                .map(event ->
                        Stream.of(columns).map(column -> value(event, column)).toList())
                .toList();
    }

    List<String> statements() {
        return statements;
    }

    long duplicates() {
        return rows - seen.size();
    }

    long checksums() {
        return checksums;
    }

    long watermarks() {
        return watermarks;
    }

    @Override
    public void close() {
        decoder.close();
    }

    private void apply(Decoded.RowEvent event, byte[] value) {
        Map<String, Decoded.RowEvent> table =
                tables.computeIfAbsent(event.table().name().table(), unused -> new HashMap<>());
        String id = value(event, "id");
        rows++;
        seen.add(List.of(event.table().name(), id, event.commitTs()));
        if (event.operation() == Operation.DELETE) {
            table.remove(id);
        } else {
            table.put(id, event);
            verifyChecksum(value);
        }
    }

    private void verifyChecksum(byte[] value) {
        var reader = readers.computeIfAbsent(
                ByteBuffer.wrap(value).getInt(1), id -> new GenericDatumReader<>(registry.schema(id)));
        GenericRecord record = Failable.get(
                () -> reader.read(null, DecoderFactory.get().binaryDecoder(value, 5, value.length - 5, null)));
        ByteBuffer covered = ByteBuffer.allocate(1024).order(ByteOrder.LITTLE_ENDIAN);
        for (Schema.Field field : record.getSchema().getFields()) {
            Object column = record.get(field.pos());
            if (column == null || field.name().startsWith("_tidb")) {
                continue;
            }
            if (column instanceof Float number) {
                covered.putDouble(number);
            } else if (column instanceof Integer || field.name().equals("id")) {
                covered.putLong(new BigInteger(column.toString()).longValue());
            } else if (field.name().equals("size")) {
                covered.putLong(List.of("s", "m").indexOf(column.toString()) + 1L);
            } else {
                byte[] text = column.toString().getBytes(UTF_8);
                covered.putInt(text.length).put(text);
            }
        }
        var crc = new CRC32();
        crc.update(covered.flip());
        assertThat(record.get("_tidb_row_level_checksum")).as("%s", record).hasToString(Long.toString(crc.getValue()));
        checksums++;
    }

    private static String value(Decoded.RowEvent event, String column) {
        Row row = requireNonNullElse(event.after(), event.before());
        OptionalInt position = event.table().columnIndex(column);
        return position.isEmpty()
                ? "no such column"
                : row.isNull(position.getAsInt()) ? null : row.text(position.getAsInt());
    }
}
