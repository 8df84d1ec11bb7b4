package dev.millrace.sink.kafka;

import dev.millrace.change.Change;
import dev.millrace.codec.Message;
import org.jspecify.annotations.Nullable;

/**
 * One record between its encoding and its acknowledgement.
 *
 * @param change what it carries; null for a watermark
 * @param settled runs on the loop, once the record is durable or, if it is a watermark, given up
 */
record Outgoing(
        Partition partition, Message message, @Nullable Change change, Runnable settled) {

    boolean isWatermark() {
        return change == null;
    }

    String topic() {
        return partition.destination().name();
    }
}
