package dev.millrace.feed;

import dev.millrace.change.Batch;
import dev.millrace.change.Change;
import dev.millrace.change.Culprit;
import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import dev.millrace.change.RowChange;
import dev.millrace.config.ReplicaConfig;
import dev.millrace.config.ReplicaConfig.Keyless;
import dev.millrace.route.EventFilters;
import java.util.ArrayList;
import java.util.List;

/** Stands between source and sink: drops what is filtered or skipped, and stops at a table that has no key. */
final class ChangeScreen {

    private final Keyless keyless;
    private final EventFilters filters;
    private final Skips skips;

    ChangeScreen(ReplicaConfig.Filter filter, Skips skips) {
        this.keyless = filter.keyless();
        this.filters = EventFilters.of(filter);
        this.skips = skips;
    }

    static FeedException ineligible(String tables) {
        return FeedException.fatal(
                ErrorCode.TABLE_INELIGIBLE,
                "There is no primary key and no NOT NULL unique key in " + tables + ".",
                "Exclude such tables with filter.rules, or set replica_config.force_replicate to carry their rows"
                        + " without a key, or replica_config.ignore_ineligible_table to leave them out. A key that"
                        + " you add now applies only to rows written after it.");
    }

    Batch apply(Batch batch) {
        List<Change> kept = new ArrayList<>(batch.changes().size());
        for (Change change : batch.changes()) {
            if (passes(change)) {
                kept.add(change);
            }
        }
        return batch.withChanges(kept);
    }

    private boolean passes(Change change) {
        if (filters.drops(change) || (!skips.isEmpty() && skips.drops(change.mark(), () -> describe(change)))) {
            return false;
        }
        if (!(change instanceof RowChange row) || keyless == Keyless.REPLICATE || Preflight.isEligible(row.table())) {
            return true;
        }
        if (keyless == Keyless.FAIL) {
            throw ineligible(row.tableName().toString()).at(row.culprit());
        }
        return false;
    }

    private static String describe(Change change) {
        Culprit culprit = change.culprit();
        String key = culprit.key() == null ? "" : " (" + culprit.key() + ")";
        return "a change of " + culprit.table() + key + " after " + culprit.position();
    }
}
