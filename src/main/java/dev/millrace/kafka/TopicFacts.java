package dev.millrace.kafka;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.TopicConfig;

/**
 * A visible topic: one that metadata shows with a leader for every partition.
 *
 * @param id empty if the brokers have no topic ids, as before Kafka 2.8
 * @param leaders a broker id for each partition
 * @param maxBytes its {@code max.message.bytes}; empty where the user may not read its configuration
 * @param writable false only if the brokers say that the user may not write to it
 */
public record TopicFacts(
        String name, String id, List<Integer> leaders, OptionalInt maxBytes, boolean compacted, boolean writable) {

    public static TopicFacts of(String name, String id, List<Integer> leaders, Config config, boolean writable) {
        OptionalInt maxBytes = value(config, TopicConfig.MAX_MESSAGE_BYTES_CONFIG).stream()
                .mapToInt(Integer::parseInt)
                .findAny();
        boolean compacted = value(config, TopicConfig.CLEANUP_POLICY_CONFIG)
                .filter(policy -> policy.contains(TopicConfig.CLEANUP_POLICY_COMPACT))
                .isPresent();
        return new TopicFacts(name, id, leaders, maxBytes, compacted, writable);
    }

    /** Whether this is known to be another topic than the one of its name that had {@code formerId}. */
    public boolean replaces(String formerId) {
        return !id.isEmpty() && !formerId.isEmpty() && !id.equals(formerId);
    }

    public int partitions() {
        return leaders.size();
    }

    private static Optional<String> value(Config config, String name) {
        return Optional.ofNullable(config.get(name)).map(ConfigEntry::value);
    }
}
