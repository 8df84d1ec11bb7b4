package dev.millrace.change;

import java.util.List;

/** A unique index other than the primary key, with the positions of its columns in key order. */
public record UniqueKey(String name, List<Integer> columns) {

    public UniqueKey {
        columns = List.copyOf(columns);
    }
}
