package dev.millrace.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import java.util.Arrays;
import java.util.HexFormat;
import tools.jackson.core.io.NumberOutput;

/**
 * Writes JSON as UTF-8 into a buffer that it reuses, escaped as TiCDC escapes it. The caller supplies the punctuation,
 * most of it as constants that were rendered once. For one thread only.
 */
public final class JsonWriter {
    private static final int INITIAL_BYTES = 1024;
    private static final int KEPT_BYTES = 256 * 1024;
    private static final int MAX_BYTES = Integer.MAX_VALUE - 8;
    private static final int MAX_ESCAPE = 6;
    private static final int MAX_DIGITS = 20;
    // What each byte becomes inside a string; null where it stays as it is.
    private static final byte[][] UTF8_ESCAPES = escapes(false);
    private static final byte[][] LATIN1_ESCAPES = escapes(true);

    private byte[] buffer = new byte[INITIAL_BYTES];
    private int size;

    public JsonWriter raw(char ascii) {
        reserve(1);
        buffer[size++] = (byte) ascii;
        return this;
    }

    public JsonWriter raw(byte[] json) {
        return raw(json, 0, json.length);
    }

    public JsonWriter raw(byte[] json, int from, int to) {
        reserve(to - from);
        System.arraycopy(json, from, buffer, size, to - from);
        size += to - from;
        return this;
    }

    /** For what is rendered once; it allocates. */
    public JsonWriter raw(String json) {
        return raw(json.getBytes(UTF_8));
    }

    public JsonWriter number(long value) {
        reserve(MAX_DIGITS);
        size = NumberOutput.outputLong(value, buffer, size);
        return this;
    }

    public JsonWriter string(String text) {
        byte[] utf8 = text.getBytes(UTF_8);
        return string(utf8, 0, utf8.length);
    }

    public JsonWriter string(byte[] utf8, int from, int to) {
        return quoted(utf8, from, to, UTF8_ESCAPES);
    }

    /** A string with one character for each byte. */
    public JsonWriter latin1(byte[] bytes, int from, int to) {
        return quoted(bytes, from, to, LATIN1_ESCAPES);
    }

    /** Returns what was written and starts anew. */
    public byte[] take() {
        byte[] json = Arrays.copyOf(buffer, size);
        reset();
        return json;
    }

    /** Discards an unfinished document. */
    public JsonWriter reset() {
        size = 0;
        if (buffer.length > KEPT_BYTES) {
            buffer = new byte[INITIAL_BYTES];
        }
        return this;
    }

    private JsonWriter quoted(byte[] source, int from, int to, byte[][] escapes) {
        // A large value is measured first, so that the buffer never grows to six times its size for nothing.
        reserve(2
                + (to - from < KEPT_BYTES / MAX_ESCAPE / 2
                        ? (long) MAX_ESCAPE * (to - from)
                        : measure(source, from, to, escapes)));
        byte[] target = buffer;
        int at = size;
        target[at++] = '"';
        int run = from;
        for (int index = from; index < to; index++) {
            byte[] escape = escapes[source[index] & 0xFF];
            if (escape != null) {
                System.arraycopy(source, run, target, at, index - run);
                at += index - run;
                for (byte b : escape) {
                    target[at++] = b;
                }
                run = index + 1;
            }
        }
        System.arraycopy(source, run, target, at, to - run);
        at += to - run;
        target[at++] = '"';
        size = at;
        return this;
    }

    private static long measure(byte[] source, int from, int to, byte[][] escapes) {
        long length = 0;
        for (int index = from; index < to; index++) {
            byte[] escape = escapes[source[index] & 0xFF];
            length += escape == null ? 1 : escape.length;
        }
        return length;
    }

    private void reserve(long more) {
        long needed = size + more;
        if (needed <= buffer.length) {
            return;
        }
        if (needed > MAX_BYTES) {
            reset();
            throw FeedException.fatal(
                    ErrorCode.MESSAGE_TOO_LARGE,
                    "A row takes more than 2 GiB as JSON.",
                    "Skip the row, or leave out its large columns with sink.column_selectors.");
        }
        buffer = Arrays.copyOf(buffer, (int) Math.min(MAX_BYTES, needed + Math.max(INITIAL_BYTES, needed / 8)));
    }

    private static byte[][] escapes(boolean latin1) {
        byte[][] escapes = new byte[256][];
        for (char c = 0; c < escapes.length; c++) {
            String escape = switch (c) {
                case '"', '\\' -> "\\" + c;
                case '\t' -> "\\t";
                case '\n' -> "\\n";
                case '\r' -> "\\r";
                default ->
                    c < ' ' || c == '<' || c == '>' || c == '&'
                            ? "\\u" + HexFormat.of().toHexDigits(c)
                            : latin1 && c >= 0x80 ? String.valueOf(c) : null;
            };
            escapes[c] = escape == null ? null : escape.getBytes(UTF_8);
        }
        return escapes;
    }
}
