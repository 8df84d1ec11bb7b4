package dev.millrace.source.mysql.table;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Reads a range of an event. Every length is checked against the bytes that are there before anything is allocated for
 * it, so a damaged event fails as a {@code FeedException}.
 */
final class Cursor {

    private final byte[] bytes;
    private final int end;
    private int at;

    Cursor(byte[] bytes) {
        this(bytes, 0, bytes.length);
    }

    Cursor(byte[] bytes, int start, int end) {
        this.bytes = bytes;
        this.at = start;
        this.end = end;
    }

    byte[] bytes() {
        return bytes;
    }

    int position() {
        return at;
    }

    int remaining() {
        return end - at;
    }

    boolean hasMore() {
        return at < end;
    }

    /** Passes over {@code length} bytes, and returns where they start. */
    int take(long length) {
        int start = at;
        at += fitting(length);
        return start;
    }

    Cursor slice(long length) {
        int start = take(length);
        return new Cursor(bytes, start, at);
    }

    /** A second cursor, from {@code offset} bytes ahead to the same end. */
    Cursor ahead(long offset) {
        return new Cursor(bytes, at + fitting(offset), end);
    }

    int u8() {
        return bytes[take(1)] & 0xFF;
    }

    long littleEndian(int width) {
        int start = take(width);
        long value = 0;
        for (int index = start + width - 1; index >= start; index--) {
            value = (value << 8) | (bytes[index] & 0xFF);
        }
        return value;
    }

    long signedLittleEndian(int width) {
        int unused = Long.SIZE - width * Byte.SIZE;
        return (littleEndian(width) << unused) >> unused;
    }

    long bigEndian(int width) {
        long value = 0;
        for (int index = take(width); index < at; index++) {
            value = (value << 8) | (bytes[index] & 0xFF);
        }
        return value;
    }

    /** The protocol's length-encoded integer. */
    int packed() {
        int first = u8();
        long value = switch (first) {
            case 252 -> littleEndian(2);
            case 253 -> littleEndian(3);
            case 254 -> littleEndian(8);
            case 251, 255 -> -1;
            default -> first;
        };
        if (value < 0 || value > Integer.MAX_VALUE) {
            throw Undecodable.malformed("a number is out of range");
        }
        return (int) value;
    }

    String utf8(int length) {
        return new String(bytes, take(length), length, UTF_8);
    }

    /** Passes over a bitmap, and returns where it starts, for {@link #bit}. */
    int bitmap(int bits) {
        return take((bits + 7L) / 8);
    }

    boolean bit(int bitmap, int index) {
        return (bytes[bitmap + (index >> 3)] & (1 << (index & 7))) != 0;
    }

    /** Returns a length or a count of items, if that many bytes are left. */
    int fitting(long length) {
        if (length < 0 || length > end - at) {
            throw Undecodable.malformed("it ends too early");
        }
        return (int) length;
    }
}
