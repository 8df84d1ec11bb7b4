package dev.millrace.sink.sql;

import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import dev.millrace.change.TableName;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * A table as the target's catalogue has it.
 *
 * @param own whether the sink created it
 * @param keys the columns of each unique index that an upsert can rely on, the primary key first
 * @param guarded whether it has checks, triggers or more than one unique index, by which it may refuse a row
 * @param linked whether a foreign key leads from or to it
 */
record TargetTable(
        TableName name,
        boolean own,
        List<TargetColumn> columns,
        List<List<String>> keys,
        boolean guarded,
        boolean linked) {

    /** The column of exactly this name, or else one that differs in letter case. */
    Optional<TargetColumn> column(String wanted) {
        return columns.stream()
                .filter(column -> column.name().equalsIgnoreCase(wanted))
                .min(Comparator.comparing(column -> !column.name().equals(wanted)));
    }

    static FeedException unusable(TableName name, String fault, String remedy) {
        return FeedException.fatal(ErrorCode.TARGET_TABLE, "The target's table %s %s.".formatted(name, fault), remedy);
    }
}
