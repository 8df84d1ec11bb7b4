package dev.millrace.source.mysql.table;

import dev.millrace.change.RowBuilder;

/**
 * Reads a DECIMAL. It is big-endian groups of nine digits, with a shorter group at either end. The first bit is
 * flipped, and a negative number has all of its bits inverted.
 */
final class Decimals implements ValueReader {

    private static final int GROUP = 9;
    private static final int[] BYTES_FOR_DIGITS = {0, 1, 1, 2, 2, 3, 3, 4, 4, 4};
    private static final int MAX_PRECISION = 81;

    private final int wholeDigits;
    private final int scale;

    Decimals(int precision, int scale) {
        if (precision < 1 || precision > MAX_PRECISION || scale > precision) {
            throw Undecodable.malformed("it has a DECIMAL(%d,%d)".formatted(precision, scale));
        }
        this.wholeDigits = precision - scale;
        this.scale = scale;
    }

    @Override
    public void read(Cursor in, RowBuilder out) {
        in.fitting(1);
        int start = in.position();
        boolean negative = in.bytes()[start] >= 0;
        if (negative) {
            out.appendByte('-');
        }
        boolean printing = false;
        for (int left = wholeDigits; left > 0; ) {
            int digits = (left - 1) % GROUP + 1;
            long group = group(in, digits, start, negative);
            if (printing || group != 0) {
                out.appendPadded(group, printing ? GROUP : 1);
                printing = true;
            }
            left -= digits;
        }
        if (!printing) {
            out.appendByte('0');
        }
        if (scale > 0) {
            out.appendByte('.');
        }
        for (int left = scale; left > 0; left -= GROUP) {
            int digits = Math.min(left, GROUP);
            out.appendPadded(group(in, digits, start, negative), digits);
        }
    }

    private static long group(Cursor in, int digits, int start, boolean negative) {
        int width = BYTES_FOR_DIGITS[digits];
        long limit = 1L << (width * Byte.SIZE);
        long signBit = in.position() == start ? limit >> 1 : 0;
        return in.bigEndian(width) ^ signBit ^ (negative ? limit - 1 : 0);
    }
}
