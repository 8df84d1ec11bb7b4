package dev.millrace.codec;

import org.jspecify.annotations.Nullable;

/**
 * The key and value of one Kafka record.
 *
 * @param tombstoneFollows whether a record with the same key and a null value must follow it in its partition
 */
@SuppressWarnings("ArrayRecordComponent") // The producer takes arrays, and messages are never compared.
public record Message(byte @Nullable [] key, byte @Nullable [] value, boolean tombstoneFollows) {

    public Message(byte @Nullable [] key, byte @Nullable [] value) {
        this(key, value, false);
    }

    /** The bytes of key and value together. */
    public int size() {
        return (key == null ? 0 : key.length) + (value == null ? 0 : value.length);
    }
}
