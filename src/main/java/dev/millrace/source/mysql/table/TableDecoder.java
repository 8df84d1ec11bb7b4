package dev.millrace.source.mysql.table;

import dev.millrace.change.FeedException;
import dev.millrace.change.Operation;
import dev.millrace.change.Row;
import dev.millrace.change.RowBuilder;
import dev.millrace.change.Table;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decodes the rows events of one table version. For one thread only. */
public final class TableDecoder {

    /** A column of the log's rows. A hidden one is read and dropped. */
    record Field(String name, ValueReader reader, boolean hidden, boolean json) {}

    private static final int PARTIAL_JSON = 1;
    private static final int NONE = -1;

    private final Table table;
    private final Field[] fields;
    private final int jsonColumns;
    private final RowBuilder builder;
    private final RowBuilder dropped;

    /** A reader's decoders share their builders, so that a table costs no buffer of its own. */
    TableDecoder(Table table, List<Field> fields, RowBuilder builder, RowBuilder dropped) {
        this.table = table;
        this.fields = fields.toArray(Field[]::new);
        this.jsonColumns = (int) fields.stream().filter(Field::json).count();
        this.builder = builder;
        this.dropped = dropped;
    }

    public Table table() {
        return table;
    }

    /** Throws a {@code FeedException} at the first row that cannot be read; the handler has had those before it. */
    public void decode(int typeCode, byte[] body, RowHandler handler) {
        Operation operation = RowsEvents.operation(typeCode);
        if (operation == null) {
            throw new IllegalArgumentException("Not a rows event: " + typeCode);
        }
        Cursor in = rows(typeCode, operation, body);
        int[] beforeOffsets = typeCode == RowsEvents.PARTIAL_UPDATE ? new int[fields.length] : null;
        while (in.hasMore()) {
            Row before = operation == Operation.INSERT ? null : image(in, beforeOffsets, false);
            Row after = operation == Operation.DELETE ? null : image(in, beforeOffsets, beforeOffsets != null);
            handler.row(operation, before, after);
        }
    }

    private Cursor rows(int typeCode, Operation operation, byte[] body) {
        try {
            Cursor in = new Cursor(body).ahead(RowsEvents.ID_BYTES + RowsEvents.FLAG_BYTES);
            if (RowsEvents.hasExtraData(typeCode)) {
                in.take(in.littleEndian(Short.BYTES) - Short.BYTES);
            }
            if (in.packed() != fields.length) {
                throw Undecodable.malformed("its columns are not those of its table map");
            }
            requireEveryColumn(in);
            if (operation == Operation.UPDATE) {
                requireEveryColumn(in);
            }
            return RowsEvents.isCompressed(typeCode) ? new Cursor(MariaDbCompression.inflate(in)) : in;
        } catch (FeedException e) {
            throw Undecodable.in("a row of " + table.name(), e);
        }
    }

    private void requireEveryColumn(Cursor in) {
        int present = in.bitmap(fields.length);
        for (int column = 0; column < fields.length; column++) {
            if (!in.bit(present, column)) {
                throw Undecodable.notFull(
                        "binlog_row_image", "The row lacks the column '%s'.".formatted(fields[column].name()));
            }
        }
    }

    /**
     * In a partial update, the before image notes in {@code beforeOffsets} where its values lie, and the after image
     * may hold a JSON column as changes to that value.
     */
    private Row image(Cursor in, int @Nullable [] beforeOffsets, boolean mayHoldDiffs) {
        int column = 0;
        try {
            int diffs = mayHoldDiffs && (in.packed() & PARTIAL_JSON) != 0 ? in.bitmap(jsonColumns) : NONE;
            int nulls = in.bitmap(fields.length);
            for (int json = 0; column < fields.length; column++) {
                Field field = fields[column];
                RowBuilder out = field.hidden() ? dropped : builder;
                boolean isDiff = diffs != NONE && field.json() && in.bit(diffs, json++);
                int offset = in.position();
                if (in.bit(nulls, column)) {
                    out.addNull();
                    offset = NONE;
                } else if (isDiff && beforeOffsets != null) {
                    applyDiffs(in, beforeOffsets[column], out);
                    out.endValue();
                } else {
                    field.reader().read(in, out);
                    out.endValue();
                }
                if (beforeOffsets != null) {
                    beforeOffsets[column] = offset;
                }
            }
            return builder.build();
        } catch (FeedException e) {
            throw Undecodable.in("the column '%s' of %s".formatted(fields[column].name(), table.name()), e);
        } finally {
            builder.reset();
            dropped.reset();
        }
    }

    private static void applyDiffs(Cursor in, int beforeOffset, RowBuilder out) {
        if (beforeOffset == NONE) {
            throw Undecodable.malformed("it changes part of a JSON value that was NULL");
        }
        Cursor before = new Cursor(in.bytes()).ahead(beforeOffset);
        JsonDiffs.apply(
                before.slice(before.littleEndian(Integer.BYTES)), in.slice(in.littleEndian(Integer.BYTES)), out);
    }
}
