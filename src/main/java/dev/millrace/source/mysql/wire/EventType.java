package dev.millrace.source.mysql.wire;

/** The type codes of binlog events, apart from those of rows events. */
public final class EventType {

    public static final int QUERY = 2;
    public static final int ROTATE = 4;
    public static final int FORMAT_DESCRIPTION = 15;
    public static final int XID = 16;
    public static final int EXECUTE_LOAD_QUERY = 18;
    public static final int TABLE_MAP = 19;
    public static final int INCIDENT = 26;
    public static final int HEARTBEAT = 27;
    public static final int GTID = 33;
    public static final int ANONYMOUS_GTID = 34;
    public static final int PREVIOUS_GTIDS = 35;
    public static final int XA_PREPARE = 38;
    public static final int TRANSACTION_PAYLOAD = 40;
    public static final int TAGGED_GTID = 42;
    public static final int MARIADB_GTID = 162;
    public static final int MARIADB_GTID_LIST = 163;
    public static final int MARIADB_COMPRESSED_QUERY = 165;

    private static final int STOP = 3;
    private static final int INTVAR = 5;
    private static final int APPEND_BLOCK = 9;
    private static final int DELETE_FILE = 11;
    private static final int RAND = 13;
    private static final int USER_VAR = 14;
    private static final int BEGIN_LOAD_QUERY = 17;
    private static final int IGNORABLE = 28;
    private static final int ROWS_QUERY = 29;
    private static final int TRANSACTION_CONTEXT = 36;
    private static final int VIEW_CHANGE = 37;
    private static final int MARIADB_ANNOTATE_ROWS = 160;
    private static final int MARIADB_CHECKPOINT = 161;
    private static final int MARIADB_START_ENCRYPTION = 164;

    private EventType() {}

    public static boolean opensTransaction(int type) {
        return type == GTID || type == ANONYMOUS_GTID || type == TAGGED_GTID || type == MARIADB_GTID;
    }

    public static boolean isQuery(int type) {
        return type == QUERY || type == MARIADB_COMPRESSED_QUERY || type == EXECUTE_LOAD_QUERY;
    }

    /** Whether it is about the log itself, and stands between transactions. */
    public static boolean isHousekeeping(int type) {
        return switch (type) {
            case ROTATE, FORMAT_DESCRIPTION, STOP, HEARTBEAT, PREVIOUS_GTIDS -> true;
            case MARIADB_GTID_LIST, MARIADB_CHECKPOINT, MARIADB_START_ENCRYPTION -> true;
            default -> false;
        };
    }

    /** Whether it only accompanies a statement or rows, and changes nothing itself. */
    public static boolean isContext(int type) {
        return switch (type) {
            case INTVAR, RAND, USER_VAR, BEGIN_LOAD_QUERY, APPEND_BLOCK, DELETE_FILE -> true;
            case IGNORABLE, ROWS_QUERY, TRANSACTION_CONTEXT, VIEW_CHANGE, MARIADB_ANNOTATE_ROWS -> true;
            default -> false;
        };
    }
}
