package dev.millrace.codec.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;

/**
 * Reads Avro data in Confluent's framing. A length is believed only as far as the record reaches. Damage is an
 * {@link IOException}.
 */
public final class AvroInput {
    private static final int HEADER_BYTES = 5;

    private final BinaryDecoder decoder;

    public AvroInput(byte[] framed) throws IOException {
        requireHeader(framed);
        this.decoder = DecoderFactory.get().binaryDecoder(framed, HEADER_BYTES, framed.length - HEADER_BYTES, null);
    }

    public static int schemaId(byte[] framed) throws IOException {
        requireHeader(framed);
        return ByteBuffer.wrap(framed).getInt(1);
    }

    /** For values of fixed or self-limiting size alone: numbers and booleans. */
    public BinaryDecoder numbers() {
        return decoder;
    }

    /** The branch of a union of two. */
    public int branch() throws IOException {
        int branch = decoder.readIndex();
        if (branch != 0 && branch != 1) {
            throw new IOException("A union has no branch " + branch + ".");
        }
        return branch;
    }

    public byte[] bytes() throws IOException {
        long length = decoder.readLong();
        if (length < 0 || length > decoder.inputStream().available()) {
            throw new EOFException("A value claims %d bytes, more than the record holds.".formatted(length));
        }
        byte[] bytes = new byte[(int) length];
        decoder.readFixed(bytes);
        return bytes;
    }

    public String string() throws IOException {
        return new String(bytes(), UTF_8);
    }

    public void requireEnd() throws IOException {
        if (!decoder.isEnd()) {
            throw new IOException("The record is longer than its schema says.");
        }
    }

    private static void requireHeader(byte[] framed) throws IOException {
        if (framed.length < HEADER_BYTES || framed[0] != 0) {
            throw new IOException("It does not begin with a zero byte and a schema id.");
        }
    }
}
