package dev.millrace.change;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/**
 * Builds rows one after another in a buffer that it reuses. A value is any number of {@code append} calls closed by
 * {@link #endValue}. For one thread only.
 */
public final class RowBuilder {

    /** A row's values must be smaller than this, 1 GiB, in all. */
    public static final int MAX_BYTES = 1 << (Integer.SIZE - Row.STATE_BITS);

    private static final int INITIAL_BYTES = 1024;
    private static final int KEPT_BYTES = 256 * 1024;

    private byte[] bytes = new byte[INITIAL_BYTES];
    private int size;
    private int[] slots = new int[16];
    private int columns;

    public RowBuilder append(byte[] source, int offset, int length) {
        reserve(length);
        System.arraycopy(source, offset, bytes, size, length);
        size += length;
        return this;
    }

    public RowBuilder append(String text) {
        byte[] utf8 = text.getBytes(UTF_8);
        return append(utf8, 0, utf8.length);
    }

    public RowBuilder appendByte(int value) {
        reserve(1);
        bytes[size++] = (byte) value;
        return this;
    }

    public RowBuilder appendSigned(long value) {
        return value < 0 ? appendByte('-').appendUnsigned(-value) : appendPadded(value, 1);
    }

    public RowBuilder appendUnsigned(long value) {
        return value < 0 ? append(Long.toUnsignedString(value)) : appendPadded(value, 1);
    }

    /** Appends a number that is not negative, with zeros in front up to {@code width} digits. */
    public RowBuilder appendPadded(long value, int width) {
        int digits = 1;
        for (long rest = value / 10; rest > 0; rest /= 10) {
            digits++;
        }
        digits = Math.max(digits, width);
        reserve(digits);
        long rest = value;
        for (int at = size + digits - 1; at >= size; at--) {
            bytes[at] = (byte) ('0' + rest % 10);
            rest /= 10;
        }
        size += digits;
        return this;
    }

    public RowBuilder endValue() {
        return closeSlot(Row.PRESENT);
    }

    public RowBuilder addNull() {
        return closeSlot(Row.NULL);
    }

    public RowBuilder addAbsent() {
        return closeSlot(Row.ABSENT);
    }

    /** Adds another row's value, whether present, NULL or absent. */
    public RowBuilder addFrom(Row row, int column) {
        if (row.isPresent(column)) {
            return append(row.bytes(), row.start(column), row.length(column)).endValue();
        }
        return row.isNull(column) ? addNull() : addAbsent();
    }

    /** Returns the row and starts the next. */
    public Row build() {
        var row = new Row(Arrays.copyOf(bytes, size), Arrays.copyOf(slots, columns));
        reset();
        return row;
    }

    /** Discards an unfinished row. */
    public void reset() {
        size = 0;
        columns = 0;
        if (bytes.length > KEPT_BYTES) {
            bytes = new byte[INITIAL_BYTES];
        }
    }

    private RowBuilder closeSlot(int state) {
        if (columns == slots.length) {
            slots = Arrays.copyOf(slots, columns * 2);
        }
        slots[columns++] = (size << Row.STATE_BITS) | state;
        return this;
    }

    private void reserve(int more) {
        long needed = (long) size + more;
        if (needed <= bytes.length) {
            return;
        }
        if (needed >= MAX_BYTES) {
            throw FeedException.fatal(
                    ErrorCode.MESSAGE_TOO_LARGE,
                    "A row holds 1 GiB or more, which is Millrace's limit.",
                    "Skip the row, or exclude its table with filter.rules.");
        }
        bytes = Arrays.copyOf(bytes, (int) Math.min(MAX_BYTES - 1, needed + Math.max(INITIAL_BYTES, needed / 4)));
    }
}
