package dev.millrace.source.mysql.transaction;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.source.mysql.ddl.Statement;
import dev.millrace.source.mysql.ddl.Statements;
import dev.millrace.source.mysql.table.MariaDbCompression;
import dev.millrace.source.mysql.table.TableDecoders;
import dev.millrace.source.mysql.wire.EventType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A statement in the log, with its text decoded and classified. */
record QueryEvent(String sql, Statement statement) {

    private static final int SCHEMA_LENGTH_AT = 8;
    private static final int VARIABLES_LENGTH_AT = 11;
    private static final int FIXED_BYTES = 13;
    private static final int FIXED_BYTES_OF_LOAD = 26;

    // The status variables, in the order in which both servers write them.
    private static final int FLAGS = 0;
    private static final int SQL_MODE = 1;
    private static final int CATALOG = 6;
    private static final int AUTO_INCREMENT = 3;
    private static final int CHARSETS = 4;

    private static final int UTF8MB4 = 45;
    private static final byte[] BEGIN = "BEGIN".getBytes(US_ASCII);

    /** Spares the statement that opens each of MySQL's transactions from being decoded. */
    static boolean isBegin(int type, byte[] body) {
        return type == EventType.QUERY
                && Arrays.equals(body, sqlStart(type, body), body.length, BEGIN, 0, BEGIN.length);
    }

    static QueryEvent read(int type, byte[] body, TableDecoders decoders) {
        ByteBuffer variables =
                ByteBuffer.wrap(body, fixedBytes(type), variablesLength(body)).order(ByteOrder.LITTLE_ENDIAN);
        long sqlMode = 0;
        int collation = UTF8MB4;
        for (boolean wanted = true; wanted && variables.hasRemaining(); ) {
            switch (variables.get()) {
                case FLAGS, AUTO_INCREMENT -> variables.getInt();
                case SQL_MODE -> sqlMode = variables.getLong();
                case CATALOG -> variables.get(new byte[Byte.toUnsignedInt(variables.get())]);
                case CHARSETS -> {
                    collation = Short.toUnsignedInt(variables.getShort());
                    wanted = false;
                }
                default -> wanted = false;
            }
        }
        String schema = new String(body, variables.limit(), Byte.toUnsignedInt(body[SCHEMA_LENGTH_AT]), UTF_8);
        int start = sqlStart(type, body);
        byte[] text = type == EventType.MARIADB_COMPRESSED_QUERY
                ? MariaDbCompression.inflate(body, start)
                : Arrays.copyOfRange(body, start, body.length);
        String sql = decoders.text(collation, text, 0, text.length);
        return new QueryEvent(sql, Statements.classify(sql, schema, sqlMode));
    }

    private static int sqlStart(int type, byte[] body) {
        return fixedBytes(type) + variablesLength(body) + Byte.toUnsignedInt(body[SCHEMA_LENGTH_AT]) + 1;
    }

    private static int fixedBytes(int type) {
        return type == EventType.EXECUTE_LOAD_QUERY ? FIXED_BYTES_OF_LOAD : FIXED_BYTES;
    }

    private static int variablesLength(byte[] body) {
        return Byte.toUnsignedInt(body[VARIABLES_LENGTH_AT]) | Byte.toUnsignedInt(body[VARIABLES_LENGTH_AT + 1]) << 8;
    }
}
