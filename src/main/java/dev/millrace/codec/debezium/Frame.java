package dev.millrace.codec.debezium;

import java.nio.ByteBuffer;

/** The constant bytes around a payload. */
@SuppressWarnings("ArrayRecordComponent") // Frames are never compared.
record Frame(byte[] head, byte[] tail) {

    static final Frame NONE = new Frame(new byte[0], new byte[0]);

    /** Confluent's framing. */
    static Frame ofSchemaId(int id) {
        return new Frame(ByteBuffer.allocate(1 + Integer.BYTES).putInt(1, id).array(), new byte[0]);
    }
}
