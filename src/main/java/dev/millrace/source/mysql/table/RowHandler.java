package dev.millrace.source.mysql.table;

import dev.millrace.change.Operation;
import dev.millrace.change.Row;
import org.jspecify.annotations.Nullable;

/** Takes the rows of an event one at a time. */
@FunctionalInterface
public interface RowHandler {

    void row(Operation operation, @Nullable Row before, @Nullable Row after);
}
