package dev.millrace.source.mysql.table;

import java.util.Arrays;

/**
 * An object or array of binary JSON: a count, a size, an entry per key, an entry per value, and then the data. An edit
 * in place leaves holes in the data, so it is only ever reached through the entries' offsets.
 */
final class JsonContainer {

    record Member(Cursor key, JsonNode.Stored value) {}

    // Types 0 to 3: small object, large object, small array, large array.
    private static final int LAST_TYPE = 3;
    private static final int KEY_LENGTH_BYTES = 2;

    private final boolean object;
    private final boolean large;
    private final int width;
    private final int size;
    private final Cursor whole;

    JsonContainer(JsonNode.Stored value) {
        if (value.type() > LAST_TYPE) {
            throw Undecodable.malformed("a JSON object or array is missing");
        }
        object = value.type() < 2;
        large = value.type() % 2 == 1;
        width = large ? Integer.BYTES : Short.BYTES;
        Cursor header = value.bytes().ahead(0);
        long count = header.littleEndian(width);
        whole = value.bytes().ahead(0).slice(header.littleEndian(width));
        whole.fitting(count * (1 + width));
        size = (int) count;
    }

    boolean isObject() {
        return object;
    }

    int size() {
        return size;
    }

    JsonNode.Stored value(int index) {
        long keyEntries = object ? (long) size * (width + KEY_LENGTH_BYTES) : 0;
        Cursor entry = whole.ahead(2L * width + keyEntries + (long) index * (1 + width));
        int type = entry.u8();
        return new JsonNode.Stored(
                type, BinaryJson.isInlined(type, large) ? entry : whole.ahead(entry.littleEndian(width)));
    }

    /** The server keeps shorter keys first. */
    Member[] membersInByteOrder() {
        var members = new Member[size];
        Cursor entries = whole.ahead(2L * width);
        for (int index = 0; index < size; index++) {
            Cursor key = whole.ahead(entries.littleEndian(width)).slice(entries.littleEndian(KEY_LENGTH_BYTES));
            members[index] = new Member(key, value(index));
        }
        Arrays.sort(members, (one, other) -> BinaryJson.compareKeys(one.key(), other.key()));
        return members;
    }
}
