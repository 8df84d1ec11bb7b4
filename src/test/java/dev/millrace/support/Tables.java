package dev.millrace.support;

import dev.millrace.change.Column;
import dev.millrace.change.ColumnType;
import dev.millrace.change.Commit;
import dev.millrace.change.DataType;
import dev.millrace.change.DdlKind;
import dev.millrace.change.Operation;
import dev.millrace.change.Position;
import dev.millrace.change.Row;
import dev.millrace.change.RowBuilder;
import dev.millrace.change.RowChange;
import dev.millrace.change.SchemaChange;
import dev.millrace.change.Table;
import dev.millrace.change.TableName;
import dev.millrace.change.Tso;
import dev.millrace.change.UniqueKey;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/** Tables, rows and changes for tests that need no database. */
public final class Tables {
    /** Stands for a value that the source did not send. */
    public static final Object ABSENT = new Object();

    /** 2025-06-15T15:06:40Z, counter 3. */
    public static final Commit COMMIT = commit(Tso.ofMillis(1_750_000_000_000L) + 3);

    /** {@code shop.parcel (id INT PRIMARY KEY, fee DECIMAL(8,2))}. */
    public static final Table PARCEL =
            table("shop.parcel", required("id", DataType.INT), optional("fee", ColumnType.of(DataType.DECIMAL, 8, 2)));

    private Tables() {}

    /** {@code schema.table}, or a schema alone. */
    public static TableName name(String dotted) {
        return new TableName(StringUtils.substringBefore(dotted, "."), StringUtils.substringAfter(dotted, "."));
    }

    /** The first column is the primary key. */
    public static Table table(String name, Column... columns) {
        return new Table(name(name), List.of(columns), List.of(0), List.of());
    }

    /** {@code (id BIGINT PRIMARY KEY, note VARCHAR(255))}. */
    public static Table simple(String name) {
        return table(name, required("id", DataType.BIGINT), optional("note", ColumnType.of(DataType.VARCHAR, 255, 0)));
    }

    public static Table withKeys(Table table, List<Integer> primaryKey, UniqueKey... uniqueKeys) {
        return new Table(table.name(), table.columns(), primaryKey, List.of(uniqueKeys));
    }

    public static Column required(String name, DataType kind) {
        return new Column(name, ColumnType.of(kind), false);
    }

    public static Column optional(String name, DataType kind) {
        return optional(name, ColumnType.of(kind));
    }

    public static Column optional(String name, ColumnType type) {
        return new Column(name, type, true);
    }

    /** Each value is null, {@link #ABSENT}, a byte array, or anything whose text is the canonical form. */
    public static Row row(Object... values) {
        var row = new RowBuilder();
        for (Object value : values) {
            if (value == null) {
                row.addNull();
            } else if (value == ABSENT) {
                row.addAbsent();
            } else if (value instanceof byte[] bytes) {
                row.append(bytes, 0, bytes.length).endValue();
            } else {
                row.append(value.toString()).endValue();
            }
        }
        return row.build();
    }

    public static Commit commit(long ts) {
        return new Commit(ts, Position.of("file:log.000001:" + ts, Long.toString(ts)));
    }

    public static RowChange insert(Table table, Object... values) {
        return new RowChange(table, Operation.INSERT, null, row(values), COMMIT, 0);
    }

    public static RowChange update(Table table, Row before, Row after) {
        return new RowChange(table, Operation.UPDATE, before, after, COMMIT, 0);
    }

    public static RowChange delete(Table table, Object... values) {
        return new RowChange(table, Operation.DELETE, row(values), null, COMMIT, 0);
    }

    /** The same change in a transaction with another TSO. */
    public static RowChange at(long ts, RowChange change) {
        return new RowChange(
                change.table(), change.operation(), change.before(), change.after(), commit(ts), change.ordinal());
    }

    public static SchemaChange ddl(String name, DdlKind kind, String sql) {
        return new SchemaChange(name(name), null, kind, sql, COMMIT, 0);
    }
}
