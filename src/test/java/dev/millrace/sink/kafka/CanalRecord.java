package dev.millrace.sink.kafka;

import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A canal-json record of a table with the columns {@code id} and {@code note}. */
record CanalRecord(String topic, int partition, JsonNode json) {

    static CanalRecord of(String topic, int partition, byte[] value) {
        return new CanalRecord(topic, partition, JsonMapper.shared().readTree(value));
    }

    static List<CanalRecord> of(List<ConsumerRecord<byte[], byte[]>> records) {
        return records.stream()
                .map(record -> of(record.topic(), record.partition(), record.value()))
                .toList();
    }

    boolean isRow() {
        return json.path("data").isArray();
    }

    boolean isWatermark() {
        return json.path("_tidb").has("watermarkTs");
    }

    long watermark() {
        return json.path("_tidb").path("watermarkTs").asLong();
    }

    long id() {
        return Long.parseLong(json.path("data").path(0).path("id").asString());
    }

    String note() {
        return json.path("data").path(0).path("note").asString();
    }

    /** A row's note, or a statement. */
    String text() {
        return isRow() ? note() : json.path("sql").asString();
    }
}
