package dev.millrace.source.mysql.table;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.millrace.change.RowBuilder;
import java.util.Arrays;
import java.util.Base64;

/** Prints one of MySQL's binary JSON documents as text. */
final class BinaryJson {

    private static final int LITERAL = 4;
    private static final int INT16 = 5;
    private static final int UINT16 = 6;
    private static final int INT32 = 7;
    private static final int UINT32 = 8;
    private static final int INT64 = 9;
    private static final int UINT64 = 10;
    private static final int DOUBLE = 11;
    private static final int STRING = 12;
    private static final int OPAQUE = 15;
    private static final String[] LITERALS = {"null", "true", "false"};
    private static final int FRACTION_DIGITS = 6;
    private static final Base64.Encoder BASE64_LINES = Base64.getMimeEncoder(76, new byte[] {'\n'});

    /** The server allows 100 levels. */
    static final int MAX_DEPTH = 200;

    private final RowBuilder out;
    // Offsets could make a damaged document name the same bytes over and over. A sound one is read at most once.
    private long unread;

    BinaryJson(int documentBytes, RowBuilder out) {
        this.unread = documentBytes;
        this.out = out;
    }

    static void print(Cursor document, RowBuilder out) {
        new BinaryJson(document.remaining(), out).print(root(document), 0);
    }

    /** An empty document, which a NOT NULL column gets in place of NULL, reads as JSON's null. */
    static JsonNode.Stored root(Cursor document) {
        return document.hasMore()
                ? new JsonNode.Stored(document.u8(), document)
                : new JsonNode.Stored(LITERAL, new Cursor(new byte[1]));
    }

    /** Whether a container holds a value of this type in its entry, in place of an offset. */
    static boolean isInlined(int type, boolean large) {
        return type == LITERAL || type == INT16 || type == UINT16 || (large && (type == INT32 || type == UINT32));
    }

    void print(JsonNode.Stored value, int depth) {
        Cursor in = value.bytes();
        switch (value.type()) {
            case LITERAL -> printLiteral(in.u8());
            case INT16 -> out.appendSigned(in.signedLittleEndian(2));
            case UINT16 -> out.appendUnsigned(in.littleEndian(2));
            case INT32 -> out.appendSigned(in.signedLittleEndian(4));
            case UINT32 -> out.appendUnsigned(in.littleEndian(4));
            case INT64 -> out.appendSigned(in.littleEndian(8));
            case UINT64 -> out.appendUnsigned(in.littleEndian(8));
            case DOUBLE -> Floats.readJsonDouble(in, out);
            case STRING -> printString(readSized(in));
            case OPAQUE -> printOpaque(in.u8(), readSized(in));
            default -> printContainer(new JsonContainer(value), depth);
        }
    }

    /** Prints the rest of {@code text} in quotes. */
    void printString(Cursor text) {
        byte[] bytes = text.bytes();
        int end = text.position() + text.remaining();
        int plainFrom = text.position();
        out.appendByte('"');
        for (int at = plainFrom; at < end; at++) {
            int character = bytes[at] & 0xFF;
            if (character < ' ' || character == '"' || character == '\\') {
                out.append(bytes, plainFrom, at - plainFrom).appendByte('\\');
                printEscape(character);
                plainFrom = at + 1;
            }
        }
        out.append(bytes, plainFrom, end - plainFrom).appendByte('"');
    }

    static int compareKeys(Cursor one, Cursor other) {
        return Arrays.compareUnsigned(
                one.bytes(),
                one.position(),
                one.position() + one.remaining(),
                other.bytes(),
                other.position(),
                other.position() + other.remaining());
    }

    private void printContainer(JsonContainer container, int depth) {
        if (depth > MAX_DEPTH) {
            throw Undecodable.malformed("a JSON document is nested too deeply");
        }
        spend(container.size());
        JsonContainer.Member[] members = container.isObject() ? container.membersInByteOrder() : null;
        out.appendByte(members != null ? '{' : '[');
        for (int index = 0; index < container.size(); index++) {
            if (index > 0) {
                out.appendByte(',').appendByte(' ');
            }
            if (members != null) {
                spend(members[index].key().remaining());
                printString(members[index].key());
                out.appendByte(':').appendByte(' ');
            }
            print(members != null ? members[index].value() : container.value(index), depth + 1);
        }
        out.appendByte(members != null ? '}' : ']');
    }

    private void printLiteral(int code) {
        if (code >= LITERALS.length) {
            throw Undecodable.malformed("a JSON document has an unknown literal");
        }
        out.append(LITERALS[code]);
    }

    private void printEscape(int character) {
        int named = "\"\\\b\f\n\r\t".indexOf(character);
        if (named >= 0) {
            out.appendByte("\"\\bfnrt".charAt(named));
        } else {
            out.appendByte('u').appendPadded(character >> 4, 3).appendByte(Character.forDigit(character & 15, 16));
        }
    }

    // An SQL value that JSON has no type for, tagged with its column type code.
    private void printOpaque(int typeCode, Cursor in) {
        switch (typeCode) {
            case 246 -> new Decimals(in.u8(), in.u8()).read(in, out);
            case 253 -> printString(in);
            case 7, 10, 11, 12 -> printTemporal(typeCode, in.littleEndian(Long.BYTES));
            default -> {
                byte[] value = Arrays.copyOfRange(in.bytes(), in.position(), in.position() + in.remaining());
                String text = "base64:type" + typeCode + ":" + BASE64_LINES.encodeToString(value);
                printString(new Cursor(text.getBytes(US_ASCII)));
            }
        }
    }

    private void printTemporal(int typeCode, long packed) {
        out.appendByte('"');
        switch (LogType.of(typeCode)) {
            case DATE -> Temporals.appendPackedDate(packed, out);
            case OLD_TIME -> Temporals.appendPackedTime(packed, FRACTION_DIGITS, out);
            default -> Temporals.appendPackedDateTime(packed, FRACTION_DIGITS, out);
        }
        out.appendByte('"');
    }

    // The length comes seven bits at a time, low bits first.
    private Cursor readSized(Cursor in) {
        long length = 0;
        for (int shift = 0; shift < Integer.SIZE; shift += 7) {
            int part = in.u8();
            length |= (long) (part & 0x7F) << shift;
            if (part < 0x80) {
                spend(length);
                return in.slice(length);
            }
        }
        throw Undecodable.malformed("a JSON string has no length");
    }

    private void spend(long bytes) {
        unread -= bytes;
        if (unread < 0) {
            throw Undecodable.malformed("a JSON document holds more than its size allows");
        }
    }
}
