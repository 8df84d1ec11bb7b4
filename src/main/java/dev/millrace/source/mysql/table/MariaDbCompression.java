package dev.millrace.source.mysql.table;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;

/** MariaDB's zlib framing, which compressed events and COMPRESSED columns share. */
public final class MariaDbCompression {

    private static final int METHOD = 0xF0;
    private static final int ZLIB = 0x80;
    private static final int NO_WRAPPER = 0x08;
    private static final int LENGTH_BYTES = 0x07;
    private static final int MAX_LENGTH = 1 << 30;

    private MariaDbCompression() {}

    /** Inflates from {@code offset} to the end. */
    public static byte[] inflate(byte[] body, int offset) {
        return inflate(new Cursor(body).ahead(offset));
    }

    /** The value of a COMPRESSED column. The server leaves short and incompressible values as they are. */
    static Cursor columnValue(Cursor stored) {
        if (!stored.hasMore()) {
            return stored;
        }
        return stored.bytes()[stored.position()] == 0 ? stored.ahead(1) : new Cursor(inflate(stored));
    }

    static byte[] inflate(Cursor in) {
        int header = in.u8();
        long length = in.bigEndian(header & LENGTH_BYTES);
        if ((header & METHOD) != ZLIB || length > MAX_LENGTH) {
            throw Undecodable.malformed("its compression header is unknown");
        }
        var inflater = new Inflater((header & NO_WRAPPER) != 0);
        try (var stream = new InflaterInputStream(
                new ByteArrayInputStream(in.bytes(), in.position(), in.remaining()), inflater, 8192)) {
            // This grows with the bytes that arrive, so a false length allocates nothing.
            byte[] plain = stream.readNBytes((int) length);
            if (plain.length != length || stream.read() >= 0) {
                throw Undecodable.malformed("its compressed data has the wrong length");
            }
            return plain;
        } catch (IOException e) {
            throw Undecodable.malformed("its compressed data is damaged").causedBy(e);
        } finally {
            inflater.end();
        }
    }
}
