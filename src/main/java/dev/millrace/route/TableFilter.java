package dev.millrace.route;

import dev.millrace.change.TableName;
import dev.millrace.config.InvalidInputException;
import dev.millrace.config.ReplicaConfig;
import dev.millrace.pipeline.TableSelection;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** {@code filter.rules}. The servers' own schemas are never selected. */
public final class TableFilter implements TableSelection {
    private static final Set<String> SYSTEM_SCHEMAS = Set.of(
            "information_schema",
            "inspection_schema",
            "metrics_schema",
            "mysql",
            "performance_schema",
            "sys",
            "tidb_cdc");

    private final TableMatcher rules;

    TableFilter(ReplicaConfig.Filter filter, Field root) {
        List<String> texts = filter.rules().isEmpty() ? List.of("*.*") : filter.rules();
        this.rules = TableMatcher.read(texts, filter.caseSensitive(), root.child("filter.rules"));
    }

    /** Throws {@link InvalidInputException} if a rule is malformed. */
    public static TableFilter of(ReplicaConfig.Filter filter) {
        return Field.readOrThrow(root -> new TableFilter(filter, root));
    }

    @Override
    public boolean selects(TableName name) {
        return !SYSTEM_SCHEMAS.contains(name.schema().toLowerCase(Locale.ROOT)) && rules.matches(name);
    }
}
