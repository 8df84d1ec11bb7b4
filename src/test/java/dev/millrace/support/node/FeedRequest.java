package dev.millrace.support.node;

import java.util.List;
import java.util.Map;

/**
 * A feed of one schema into Kafka, as canal-json with commit times and watermarks, partitioned by key. Its default
 * topic is its id, and a table's topic is {@link #topicOf}.
 */
public record FeedRequest(String id, String sourceUri, String schema, String sinkUri, Map<String, Object> kafkaConfig) {

    public static FeedRequest of(String name, String sourceUri, String schema, String brokers) {
        // A schema's name is unique in this JVM, which keeps the feed's topics apart on a shared cluster.
        String id = name + "-" + schema.replace('_', '-');
        String sinkUri = "kafka://%s/%s?protocol=canal-json&enable-tidb-extension=true".formatted(brokers, id);
        return new FeedRequest(id, sourceUri, schema, sinkUri, Map.of());
    }

    /** With more parameters of the sink, as {@code name=value&name=value}. */
    public FeedRequest with(String parameters) {
        return new FeedRequest(id, sourceUri, schema, sinkUri + "&" + parameters, kafkaConfig);
    }

    public FeedRequest withKafkaConfig(Map<String, Object> settings) {
        return new FeedRequest(id, sourceUri, schema, sinkUri, settings);
    }

    public String topicOf(String table) {
        return id + "_" + schema + "_" + table;
    }

    public Map<String, Object> body() {
        var dispatcher =
                Map.of("matcher", List.of("*.*"), "topic", id + "_{schema}_{table}", "partition", "index-value");
        var config = Map.of(
                "filter", Map.of("rules", List.of(schema + ".*")),
                "sink", Map.of("dispatchers", List.of(dispatcher), "kafka_config", kafkaConfig));
        return Map.of("changefeed_id", id, "source_uri", sourceUri, "sink_uri", sinkUri, "replica_config", config);
    }
}
