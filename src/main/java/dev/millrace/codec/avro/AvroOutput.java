package dev.millrace.codec.avro;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;

/** Writes Avro data in Confluent's framing, a zero byte and the schema's id, with a buffer that it reuses. For one thread only. */
public final class AvroOutput {
    private static final int KEPT_BYTES = 256 * 1024;

    private ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private BinaryEncoder encoder = EncoderFactory.get().binaryEncoder(bytes, null);

    /** Writes one datum. */
    public interface Body {
        void writeTo(BinaryEncoder out) throws IOException;
    }

    public byte[] frame(int schemaId, Body body) {
        try {
            try {
                bytes.write(0);
                for (int shift = Integer.SIZE - Byte.SIZE; shift >= 0; shift -= Byte.SIZE) {
                    bytes.write(schemaId >>> shift);
                }
                body.writeTo(encoder);
                encoder.flush();
                return bytes.toByteArray();
            } finally {
                reset();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void reset() throws IOException {
        // After a failure the encoder still holds part of the datum.
        encoder.flush();
        if (bytes.size() > KEPT_BYTES) {
            bytes = new ByteArrayOutputStream();
            encoder = EncoderFactory.get().binaryEncoder(bytes, encoder);
        }
        bytes.reset();
    }
}
