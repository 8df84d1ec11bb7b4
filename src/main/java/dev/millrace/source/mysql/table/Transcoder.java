package dev.millrace.source.mysql.table;

import dev.millrace.change.RowBuilder;

/** Turns text in one charset into UTF-8. */
@FunctionalInterface
interface Transcoder {

    /** For UTF-8 itself, and for binary values. */
    Transcoder COPY = (bytes, start, end, out) -> {
        out.append(bytes, start, end - start);
        return end;
    };

    /** Returns {@code end}, or the offset of the first character that has no Unicode equivalent. */
    int append(byte[] bytes, int start, int end, RowBuilder out);

    static void appendCodePoint(int codePoint, RowBuilder out) {
        if (codePoint < 0x80) {
            out.appendByte(codePoint);
            return;
        }
        int following = codePoint < 0x800 ? 1 : codePoint < 0x10000 ? 2 : 3;
        out.appendByte((0xFF80 >> following) | (codePoint >> (6 * following)));
        for (int shift = 6 * (following - 1); shift >= 0; shift -= 6) {
            out.appendByte(0x80 | ((codePoint >> shift) & 0x3F));
        }
    }
}
