package dev.millrace.codec.canal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.change.FeedException;
import dev.millrace.change.Operation;
import dev.millrace.change.Row;
import dev.millrace.change.RowChange;
import dev.millrace.change.Table;
import dev.millrace.change.Tso;
import dev.millrace.codec.JsonWriter;
import dev.millrace.codec.Message;
import dev.millrace.codec.RowEncoder;
import java.time.Clock;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes one table version's rows. All but the times and the values is rendered once, and then copied. */
final class CanalRowEncoder implements RowEncoder {
    private static final byte[] TS = ",\"ts\":".getBytes(UTF_8);
    private static final byte[] NO_OLD = "null,\"data\":[{".getBytes(UTF_8);
    private static final byte[] DATA_AFTER_OLD = "}],\"data\":[{".getBytes(UTF_8);
    private static final byte[] COMMIT_TS = ",\"_tidb\":{\"commitTs\":".getBytes(UTF_8);
    private static final byte[] ONLY_HANDLE_KEY = ",\"onlyHandleKey\":true".getBytes(UTF_8);
    private static final byte[] NULL = "null".getBytes(UTF_8);

    private final CanalFormat format;
    private final Clock clock;
    private final JsonWriter json;
    private final boolean keyed;
    private final byte[][] heads;
    private final CanalColumns allColumns;
    private final CanalColumns keyColumns;

    CanalRowEncoder(Table table, CanalFormat format, Clock clock, JsonWriter json) {
        this.format = format;
        this.clock = clock;
        this.json = json;
        this.keyed = !table.handleKey().isEmpty();
        this.heads = Stream.of(Operation.values())
                .map(operation -> head(table, operation))
                .toArray(byte[][]::new);
        this.allColumns = new CanalColumns(
                table, IntStream.range(0, table.columns().size()).boxed().toList(), format);
        this.keyColumns = keyed ? new CanalColumns(table, table.handleKey(), format) : allColumns;
    }

    @Override
    public Message encode(RowChange change) {
        boolean trimmed = format.keyOnlyDeletes() && change.operation() == Operation.DELETE;
        return encode(change, trimmed ? keyColumns : allColumns, false);
    }

    @Override
    public Optional<Message> encodeKeyOnly(RowChange change) {
        return format.keyOnlyWhenLarge() && keyed ? Optional.of(encode(change, keyColumns, true)) : Optional.empty();
    }

    @SuppressWarnings("EnumOrdinal") // The array was filled from values().
    private Message encode(RowChange change, CanalColumns columns, boolean standIn) {
        Row row = change.row();
        Row old = change.operation() == Operation.UPDATE ? change.before() : null;
        long ts = change.commit().ts();
        try {
            json.reset()
                    .raw(heads[change.operation().ordinal()])
                    .number(Tso.millis(ts))
                    .raw(TS)
                    .number(clock.millis());
            columns.writeTypes(row, json);
            if (old == null) {
                json.raw(NO_OLD);
            } else {
                writeValues(
                        columns,
                        old,
                        format.changedOldOnly() ? row : null,
                        json.raw('[').raw('{'));
                json.raw(DATA_AFTER_OLD);
            }
            writeValues(columns, row, null, json);
            json.raw('}').raw(']');
            if (format.extension()) {
                json.raw(COMMIT_TS).number(ts);
                (standIn ? json.raw(ONLY_HANDLE_KEY) : json).raw('}');
            }
            return new Message(null, json.raw('}').take());
        } catch (FeedException e) {
            throw e.at(change.culprit());
        }
    }

    private static void writeValues(CanalColumns columns, Row row, @Nullable Row unlessSameAs, JsonWriter json) {
        boolean first = true;
        for (CanalColumns.Cell cell : columns.cells()) {
            int column = cell.position;
            if (row.isAbsent(column)
                    || (unlessSameAs != null
                            && (unlessSameAs.isAbsent(column) || row.sameValue(column, unlessSameAs)))) {
                continue;
            }
            json.raw(cell.commaAndName, first ? 1 : 0, cell.commaAndName.length);
            first = false;
            if (row.isNull(column)) {
                json.raw(NULL);
            } else {
                cell.write(row, json);
            }
        }
    }

    private static byte[] head(Table table, Operation operation) {
        var json = new JsonWriter()
                .raw("{\"id\":0,\"database\":")
                .string(table.name().schema())
                .raw(",\"table\":")
                .string(table.name().table())
                .raw(",\"pkNames\":[");
        String separator = "";
        for (int column : new TreeSet<>(table.primaryKey())) {
            json.raw(separator).string(table.columns().get(column).name());
            separator = ",";
        }
        return json.raw("],\"isDdl\":false,\"type\":\"" + operation + "\",\"es\":")
                .take();
    }
}
