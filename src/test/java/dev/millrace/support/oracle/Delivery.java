package dev.millrace.support.oracle;

import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * A row or a watermark that was read from Kafka.
 *
 * @param write null for a watermark
 */
public record Delivery(String partition, long tso, @Nullable Write write) {

    /** Reads canal-json with the TiDB extension, of a table with {@code id} and {@code version}. Empty for DDL. */
    public static Optional<Delivery> of(ConsumerRecord<byte[], byte[]> record) {
        JsonNode json = JsonMapper.shared().readTree(record.value());
        String partition = record.topic() + "-" + record.partition();
        String type = json.required("type").asString();
        if (json.required("isDdl").asBoolean()) {
            return Optional.empty();
        }
        if (type.equals("TIDB_WATERMARK")) {
            return Optional.of(new Delivery(
                    partition, json.requiredAt("/_tidb/watermarkTs").asLong(), null));
        }
        var write = new Write(
                json.required("table").asString(),
                json.requiredAt("/data/0/id").asLong(),
                Write.Type.valueOf(type),
                json.requiredAt("/data/0/version").asLong());
        return Optional.of(
                new Delivery(partition, json.requiredAt("/_tidb/commitTs").asLong(), write));
    }
}
