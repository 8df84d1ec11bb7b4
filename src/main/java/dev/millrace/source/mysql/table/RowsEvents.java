package dev.millrace.source.mysql.table;

import dev.millrace.change.Operation;
import org.jspecify.annotations.Nullable;

/** What a rows event says before its rows. A body is the event without its common header and its checksum. */
public final class RowsEvents {

    /** Rows events and table maps both begin with the table's id and two bytes of flags. */
    static final int ID_BYTES = 6;

    static final int FLAG_BYTES = 2;
    static final int PARTIAL_UPDATE = 39;

    private static final int END_OF_STATEMENT = 1;

    private RowsEvents() {}

    public static boolean isRows(int typeCode) {
        return operation(typeCode) != null;
    }

    public static long tableId(byte[] body) {
        return new Cursor(body).littleEndian(ID_BYTES);
    }

    /** After this event, the statement's table maps are no longer needed. */
    public static boolean endsStatement(byte[] body) {
        return (new Cursor(body).ahead(ID_BYTES).littleEndian(FLAG_BYTES) & END_OF_STATEMENT) != 0;
    }

    // In each line: version 1, version 2, and MariaDB's compressed forms of the two.
    static @Nullable Operation operation(int typeCode) {
        return switch (typeCode) {
            case 23, 30, 166, 169 -> Operation.INSERT;
            case 24, 31, 167, 170, PARTIAL_UPDATE -> Operation.UPDATE;
            case 25, 32, 168, 171 -> Operation.DELETE;
            default -> null;
        };
    }

    static boolean hasExtraData(int typeCode) {
        return switch (typeCode) {
            case 30, 31, 32, 169, 170, 171, PARTIAL_UPDATE -> true;
            default -> false;
        };
    }

    static boolean isCompressed(int typeCode) {
        return typeCode >= 166;
    }
}
