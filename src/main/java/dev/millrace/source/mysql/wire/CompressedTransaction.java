package dev.millrace.source.mysql.wire;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** The events inside MySQL's TRANSACTION_PAYLOAD, inflated as they arrive so that neither form is ever held whole. */
final class CompressedTransaction implements AutoCloseable {

    private static final int END_OF_FIELDS = 0;
    private static final int ALGORITHM_FIELD = 2;
    private static final int UNCOMPRESSED = 255;

    private final Body body;
    private final EventHeader header = new EventHeader();
    private @Nullable InputStream events;

    /** Reads {@code length} bytes of {@code in}, and adds them to {@code crc}. */
    CompressedTransaction(InputStream in, long length, CRC32 crc) {
        this.body = new Body(in, length, crc);
    }

    /** A payload that cannot be read ends in an {@link EOFException} or in zstd's own exception. */
    Event next(Unwanted unwanted) throws IOException {
        header.read(events());
        return header.readBody(events(), header.size() - EventHeader.LENGTH, unwanted);
    }

    boolean hasNext() throws IOException {
        events().mark(1);
        boolean more = events().read() >= 0;
        events().reset();
        return more;
    }

    /** Reads on to the event's checksum. */
    void drain() throws IOException {
        body.skipNBytes(body.left);
    }

    @Override
    public void close() throws IOException {
        if (events != null) {
            events.close();
        }
    }

    private InputStream events() throws IOException {
        if (events == null) {
            events = new BufferedInputStream(
                    isCompressed() ? new ZstdInputStreamNoFinalizer(body, RecyclingBufferPool.INSTANCE) : body);
        }
        return events;
    }

    private boolean isCompressed() throws IOException {
        var fields = new ByteArrayInputStream(body);
        boolean compressed = true;
        for (int field = fields.read(); field != END_OF_FIELDS; field = fields.read()) {
            byte[] value = fields.read(fields.read());
            if (field == ALGORITHM_FIELD) {
                // A length-encoded integer: 255 takes three bytes.
                compressed = value.length < 2 || Byte.toUnsignedInt(value[1]) != UNCOMPRESSED;
            }
        }
        return compressed;
    }

    private static final class Body extends InputStream {

        private final InputStream in;
        private final CRC32 crc;
        private long left;

        Body(InputStream in, long length, CRC32 crc) {
            this.in = in;
            this.left = length;
            this.crc = crc;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        @Override
        public int read(byte[] target, int offset, int length) throws IOException {
            int count = left == 0 ? -1 : in.read(target, offset, (int) Math.min(length, left));
            if (count > 0) {
                left -= count;
                crc.update(target, offset, count);
            }
            return count;
        }
    }
}
