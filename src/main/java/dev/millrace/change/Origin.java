package dev.millrace.change;

import org.jspecify.annotations.Nullable;

/** The Kafka record that a change was read from. Its bytes are shared: never write to them. */
@SuppressWarnings("ArrayRecordComponent")
public record Origin(String topic, int partition, long offset, byte @Nullable [] key, byte @Nullable [] value) {

    @Override
    public String toString() {
        return "offset %d of partition %d of topic %s".formatted(offset, partition, topic);
    }
}
