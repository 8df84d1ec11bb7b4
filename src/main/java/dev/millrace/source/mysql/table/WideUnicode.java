package dev.millrace.source.mysql.table;

import dev.millrace.change.RowBuilder;

/** The Unicode charsets with wide units. Unlike the JDK's decoders, they treat U+FEFF as a character like any other. */
enum WideUnicode implements Transcoder {
    UCS2(2),
    UTF16(2),
    UTF16LE(2),
    UTF32(4);

    private final int width;

    WideUnicode(int width) {
        this.width = width;
    }

    @Override
    public int append(byte[] bytes, int start, int end, RowBuilder out) {
        var in = new Cursor(bytes, start, end);
        while (in.remaining() >= width) {
            int at = in.position();
            int codePoint = unit(in);
            if (hasPairs() && Character.isHighSurrogate((char) codePoint) && in.remaining() >= width) {
                char low = (char) unit(in);
                codePoint = Character.isLowSurrogate(low) ? Character.toCodePoint((char) codePoint, low) : -1;
            }
            if (!Character.isValidCodePoint(codePoint)
                    || (codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE)) {
                return at;
            }
            Transcoder.appendCodePoint(codePoint, out);
        }
        return in.position();
    }

    private boolean hasPairs() {
        return this == UTF16 || this == UTF16LE;
    }

    private int unit(Cursor in) {
        return (int) (this == UTF16LE ? in.littleEndian(width) : in.bigEndian(width));
    }
}
