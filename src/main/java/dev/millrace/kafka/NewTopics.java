package dev.millrace.kafka;

import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.NewTopic;

/**
 * The shape of the topics that a feed creates.
 *
 * @param replicationFactor empty for the brokers' default
 */
public record NewTopics(int partitions, Optional<Short> replicationFactor, Map<String, String> configs) {

    /** A controller refuses a request that makes more than 10,000 metadata records, and is slow well before that. */
    private static final int RECORDS_PER_REQUEST = 2_000;

    public NewTopic named(String topic) {
        return new NewTopic(topic, Optional.of(partitions), replicationFactor).configs(configs);
    }

    /** How many such topics go into one request. */
    public int perRequest() {
        return Math.max(1, RECORDS_PER_REQUEST / (1 + partitions + configs.size()));
    }
}
