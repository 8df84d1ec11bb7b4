package dev.millrace.source.mysql.table;

import dev.millrace.change.TableName;

/** A table map event: the rows events of its statement that carry {@link #id} belong to this table. */
public final class TableMap {

    private final long id;
    private final TableDecoders.Version version;

    TableMap(long id, TableDecoders.Version version) {
        this.id = id;
        this.version = version;
    }

    public long id() {
        return id;
    }

    public TableName name() {
        return version.name();
    }

    public boolean selected() {
        return version.selected();
    }

    /** For a selected table only. The first call for a version blocks, and may throw a {@code FeedException}. */
    public TableDecoder decoder() {
        return version.decoder();
    }
}
