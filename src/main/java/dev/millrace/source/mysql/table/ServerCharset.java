package dev.millrace.source.mysql.table;

import dev.millrace.change.RowBuilder;

/** One of the server's charsets, with the most bytes that a character takes in it. */
record ServerCharset(String name, int maxBytes, Transcoder transcoder) {

    static final ServerCharset BINARY = new ServerCharset("binary", 1, Transcoder.COPY);

    private static final int REPLACEMENT_CHARACTER = 0xFFFD;

    boolean isBinary() {
        return name.equals(BINARY.name);
    }

    /** Appends a value exactly, or fails. */
    void append(Cursor in, long length, RowBuilder out) {
        int start = in.take(length);
        int stop = transcoder.append(in.bytes(), start, in.position(), out);
        if (stop != in.position()) {
            throw Undecodable.because(
                    "Byte %d of the value begins a character that Unicode has no equivalent for in the charset %s."
                            .formatted(stop - start + 1, name),
                    "Correct the value, or give the column the charset that its bytes are really in. "
                            + Undecodable.SKIP_OR_EXCLUDE);
        }
    }

    /** Decodes a label or a statement, which may hold binary literals. What is not text becomes U+FFFD. */
    String text(Cursor in) {
        if (transcoder == Transcoder.COPY) {
            return in.utf8(in.remaining());
        }
        var out = new RowBuilder();
        int end = in.position() + in.remaining();
        int at = transcoder.append(in.bytes(), in.position(), end, out);
        while (at < end) {
            Transcoder.appendCodePoint(REPLACEMENT_CHARACTER, out);
            at = transcoder.append(in.bytes(), at + 1, end, out);
        }
        return out.endValue().build().text(0);
    }
}
