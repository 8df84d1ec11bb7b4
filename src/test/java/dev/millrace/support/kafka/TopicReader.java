package dev.millrace.support.kafka;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Reads every partition of some topics from the beginning, outside any group. For one thread. */
public final class TopicReader implements AutoCloseable {

    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final KafkaConsumer<byte[], byte[]> consumer;
    private final Set<String> topics;

    public TopicReader(String bootstrap, Collection<String> topics) {
        this.topics = Set.copyOf(topics);
        this.consumer = new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        bootstrap,
                        "client.id",
                        "test-reader",
                        "auto.offset.reset",
                        "earliest",
                        "allow.auto.create.topics",
                        false,
                        "enable.metrics.push",
                        false,
                        "max.poll.records",
                        10_000,
                        "fetch.max.wait.ms",
                        20),
                new ByteArrayDeserializer(),
                new ByteArrayDeserializer());
    }

    /** Hands over the records not yet read, up to at least the topics' present end, each partition in order. */
    public void drain(Consumer<ConsumerRecord<byte[], byte[]>> handler) {
        List<TopicPartition> partitions = consumer.listTopics().entrySet().stream()
                .filter(topic -> topics.contains(topic.getKey()))
                .flatMap(topic -> topic.getValue().stream())
                .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
                .toList();
        // A broker that lags may not list a topic that another did, and unassigning it would lose the position.
        var assigned = new HashSet<>(consumer.assignment());
        if (assigned.addAll(partitions)) {
            consumer.assign(assigned);
        }
        Map<TopicPartition, Long> ends = consumer.endOffsets(assigned);
        Instant deadline = Instant.now().plus(PATIENCE);
        while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
            var records = consumer.poll(Duration.ofMillis(100));
            records.forEach(handler);
            if (!records.isEmpty()) {
                deadline = Instant.now().plus(PATIENCE);
            } else if (Instant.now().isAfter(deadline)) {
                throw new IllegalStateException("Kafka has stopped serving records before " + ends);
            }
        }
    }

    @Override
    public void close() {
        consumer.close();
    }
}
