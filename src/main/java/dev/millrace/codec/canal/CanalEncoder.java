package dev.millrace.codec.canal;

import dev.millrace.change.DdlKind;
import dev.millrace.change.SchemaChange;
import dev.millrace.change.Table;
import dev.millrace.change.TableName;
import dev.millrace.change.Tso;
import dev.millrace.codec.Encoder;
import dev.millrace.codec.JsonWriter;
import dev.millrace.codec.Message;
import dev.millrace.codec.RowEncoder;
import java.time.Clock;
import java.util.Optional;
import reactor.core.publisher.Mono;

/** Writes DDL and watermarks, and makes the row encoders. */
final class CanalEncoder implements Encoder {
    private final CanalFormat format;
    private final Clock clock;
    private final JsonWriter rowBuffer = new JsonWriter();

    CanalEncoder(CanalFormat format, Clock clock) {
        this.format = format;
        this.clock = clock;
    }

    @Override
    public Mono<RowEncoder> prepare(Table table, String topic) {
        return Mono.fromSupplier(() -> new CanalRowEncoder(table, format, clock, rowBuffer));
    }

    @Override
    public Optional<Message> ddl(SchemaChange change) {
        return Optional.of(rowless(
                change.tableName(),
                true,
                type(change.kind()),
                change.sql(),
                change.commit().ts()));
    }

    @Override
    public Optional<Message> watermark(long ts) {
        return format.extension()
                ? Optional.of(rowless(TableName.ofSchema(""), false, "TIDB_WATERMARK", "", ts))
                : Optional.empty();
    }

    private Message rowless(TableName name, boolean isDdl, String type, String sql, long ts) {
        var json = new JsonWriter()
                .raw("{\"id\":0,\"database\":")
                .string(name.schema())
                .raw(",\"table\":")
                .string(name.table())
                .raw(",\"pkNames\":null,\"isDdl\":" + isDdl + ",\"type\":\"" + type + "\",\"es\":" + Tso.millis(ts))
                .raw(",\"ts\":" + clock.millis() + ",\"sql\":")
                .string(sql)
                .raw(",\"sqlType\":null,\"mysqlType\":null,\"data\":null,\"old\":null");
        if (format.extension()) {
            json.raw(isDdl ? ",\"_tidb\":{\"commitTs\":" : ",\"_tidb\":{\"watermarkTs\":")
                    .number(ts)
                    .raw('}');
        }
        return new Message(null, json.raw('}').take());
    }

    private static String type(DdlKind kind) {
        return switch (kind) {
            case CREATE_TABLE -> "CREATE";
            case DROP_TABLE -> "ERASE";
            case TRUNCATE_TABLE -> "TRUNCATE";
            case RENAME_TABLE -> "RENAME";
            case ADD_INDEX, ADD_PRIMARY_KEY, ADD_FOREIGN_KEY -> "CINDEX";
            case DROP_INDEX, DROP_PRIMARY_KEY, DROP_FOREIGN_KEY -> "DINDEX";
            case CREATE_SCHEMA, ALTER_SCHEMA, DROP_SCHEMA, CREATE_VIEW, DROP_VIEW, EXCHANGE_PARTITION -> "QUERY";
            default -> "ALTER";
        };
    }
}
