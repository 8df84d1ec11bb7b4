package dev.millrace.codec.debezium;

import dev.millrace.change.Table;
import java.util.Collection;
import java.util.stream.Stream;

/**
 * A column's default is part of the key's schema, and so of the bytes that choose a partition. It comes from the
 * catalogue as it is now, not from the log, so DDL can move a key even for rows that were written before it.
 */
final class KeyDefaults {

    private static final int MAX_REPORTED = 20;

    private KeyDefaults() {}

    static Stream<String> warnings(Collection<Table> tables) {
        return tables.stream()
                .flatMap(table -> table.handleKey().stream()
                        .map(table.columns()::get)
                        .filter(column -> column.defaultValue() != null)
                        .map(column -> ("sink_uri: The key column '%s' of %s has a default, which goes into the key's"
                                        + " bytes. Changing it, or renaming or dropping the table while the feed lags,"
                                        + " can move keys to other partitions. Drop the default before the feed starts,"
                                        + " or set the dispatcher's partition to index-value.")
                                .formatted(column.name(), table.name())))
                .sorted()
                .limit(MAX_REPORTED);
    }
}
