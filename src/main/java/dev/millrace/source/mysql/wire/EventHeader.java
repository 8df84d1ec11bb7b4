package dev.millrace.source.mysql.wire;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** The 19 bytes before each event. One instance is filled again for every event. */
final class EventHeader {

    static final int LENGTH = 19;

    // The event, its decoded rows and their encoded records are on the heap together.
    private static final long MAX_BODY = Math.min(Runtime.getRuntime().maxMemory() / 4, Integer.MAX_VALUE - 8);
    // Enough to tell which table a rows event is about.
    private static final int HEAD_BYTES = 8;
    private static final int LARGE = 64 * 1024;

    private final byte[] bytes = new byte[LENGTH];
    private final ByteBuffer fields = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);

    void read(InputStream in) throws IOException {
        readFully(in, bytes);
    }

    byte[] bytes() {
        return bytes;
    }

    int type() {
        return Byte.toUnsignedInt(bytes[4]);
    }

    /** Of the whole event, with header and checksum. */
    long size() {
        return Integer.toUnsignedLong(fields.getInt(9));
    }

    /** The low 32 bits of the offset at which the event ends, or 0 where the server leaves it out. */
    int endOffset() {
        return fields.getInt(13);
    }

    Event readBody(InputStream in, long length, Unwanted unwanted) throws IOException {
        if (length < 0) {
            throw new EOFException("An event is shorter than its header");
        }
        byte[] head = new byte[length < LARGE ? (int) length : HEAD_BYTES];
        readFully(in, head);
        if (length < LARGE) {
            return event(head, Event.Defect.NONE);
        }
        boolean wanted = !unwanted.test(type(), head);
        if (!wanted || length > MAX_BODY) {
            in.skipNBytes(length - head.length);
            return event(head, wanted ? Event.Defect.TOO_LARGE : Event.Defect.NONE);
        }
        byte[] body = Arrays.copyOf(head, (int) length);
        readFully(in, body, head.length);
        return event(body, Event.Defect.NONE);
    }

    Event event(byte[] body, Event.Defect defect) {
        return new Event(
                type(),
                Integer.toUnsignedLong(fields.getInt(0)),
                Integer.toUnsignedLong(fields.getInt(5)),
                Short.toUnsignedInt(fields.getShort(17)),
                body,
                defect);
    }

    static void readFully(InputStream in, byte[] target) throws IOException {
        readFully(in, target, 0);
    }

    private static void readFully(InputStream in, byte[] target, int from) throws IOException {
        if (from + in.readNBytes(target, from, target.length - from) < target.length) {
            throw new EOFException("An event is shorter than its header says");
        }
    }
}
