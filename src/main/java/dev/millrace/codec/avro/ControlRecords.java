package dev.millrace.codec.avro;

import static java.util.Objects.requireNonNull;

import dev.millrace.change.DdlKind;
import dev.millrace.change.SchemaChange;
import dev.millrace.change.TableName;
import dev.millrace.codec.Decoded;
import dev.millrace.codec.JsonWriter;
import dev.millrace.codec.Message;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** The values of TiCDC's watermark mode that are not Avro. Their first byte tells them from Confluent's framing. */
public final class ControlRecords {
    private static final byte DDL = 1;
    private static final byte WATERMARK = 2;
    private static final byte DELETE = 3;
    private static final int TIMED_BYTES = 1 + Long.BYTES;

    private ControlRecords() {}

    public static Message ddl(SchemaChange change) {
        var json = new JsonWriter()
                .raw((char) DDL)
                .raw("{\"query\":")
                .string(change.sql())
                .raw(",\"type\":" + code(change.kind()) + ",\"schema\":")
                .string(change.tableName().schema())
                .raw(",\"table\":")
                .string(change.tableName().table())
                .raw(",\"commitTs\":" + change.commit().ts() + "}");
        return new Message(null, json.take());
    }

    public static Message watermark(long ts) {
        return new Message(null, timed(WATERMARK, ts));
    }

    /** The DDL or watermark that a value is, if it is either. */
    public static Optional<Decoded> read(byte[] value) {
        if (isTimed(WATERMARK, value)) {
            return Optional.of(new Decoded.Watermark(ts(value)));
        }
        if (value.length == 0 || value[0] != DDL) {
            return Optional.empty();
        }
        DdlRecord ddl = JsonMapper.shared().readValue(value, 1, value.length - 1, DdlRecord.class);
        var name = new TableName(
                requireNonNull(ddl.schema(), "schema is missing"), requireNonNull(ddl.table(), "table is missing"));
        return Optional.of(new Decoded.Ddl(
                name, kind(ddl.type()), requireNonNull(ddl.query(), "query is missing"), ddl.commitTs()));
    }

    static byte[] delete(long ts) {
        return timed(DELETE, ts);
    }

    static boolean isDelete(byte[] value) {
        return isTimed(DELETE, value);
    }

    static long ts(byte[] timed) {
        return ByteBuffer.wrap(timed).getLong(1);
    }

    record DdlRecord(
            @Nullable String query,
            int type,
            @Nullable String schema,
            @Nullable String table,
            long commitTs) {}

    private static byte[] timed(byte tag, long ts) {
        return ByteBuffer.allocate(TIMED_BYTES).put(tag).putLong(ts).array();
    }

    private static boolean isTimed(byte tag, byte[] value) {
        return value.length == TIMED_BYTES && value[0] == tag;
    }

    private static DdlKind kind(int code) {
        return switch (code) {
            case 47 -> DdlKind.RENAME_TABLE;
            case 60 -> DdlKind.CREATE_TABLE;
            default ->
                Stream.of(DdlKind.values())
                        .filter(kind -> code(kind) == code)
                        .findFirst()
                        .orElse(DdlKind.ALTER_TABLE);
        };
    }

    // TiDB's action types. It has none for any other ALTER TABLE, and the one for several clauses says least.
    private static int code(DdlKind kind) {
        return switch (kind) {
            case CREATE_SCHEMA -> 1;
            case DROP_SCHEMA -> 2;
            case CREATE_TABLE -> 3;
            case DROP_TABLE -> 4;
            case ADD_COLUMN -> 5;
            case DROP_COLUMN -> 6;
            case ADD_INDEX -> 7;
            case DROP_INDEX -> 8;
            case ADD_FOREIGN_KEY -> 9;
            case DROP_FOREIGN_KEY -> 10;
            case TRUNCATE_TABLE -> 11;
            case MODIFY_COLUMN -> 12;
            case RENAME_TABLE -> 14;
            case SET_DEFAULT_VALUE -> 15;
            case MODIFY_TABLE_COMMENT -> 17;
            case RENAME_INDEX -> 18;
            case ADD_PARTITION -> 19;
            case DROP_PARTITION -> 20;
            case CREATE_VIEW -> 21;
            case MODIFY_TABLE_CHARSET -> 22;
            case TRUNCATE_PARTITION -> 23;
            case DROP_VIEW -> 24;
            case ALTER_SCHEMA -> 26;
            case ADD_PRIMARY_KEY -> 32;
            case DROP_PRIMARY_KEY -> 33;
            case EXCHANGE_PARTITION -> 42;
            case MULTI_SCHEMA_CHANGE, ALTER_TABLE -> 61;
        };
    }
}
