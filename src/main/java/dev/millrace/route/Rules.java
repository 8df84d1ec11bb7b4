package dev.millrace.route;

import dev.millrace.config.Problem;
import dev.millrace.config.ReplicaConfig;
import java.util.List;

/** Checks the parts of {@code replica_config} that filter and route, without any table at hand. */
public final class Rules {
    private static final Router.Options ANY_FORMAT = new Router.Options(true, false, false, false);

    private Rules() {}

    /** Every problem in rules, matchers, templates, partitioner names, event names and patterns. */
    public static List<Problem> check(ReplicaConfig config) {
        Field root = Field.root();
        var unusedFilter = new TableFilter(config.filter(), root);
        var unusedEvents = new EventFilters(config.filter(), root);
        var unusedRouter = new Router(config, "", ANY_FORMAT, root);
        return root.problems();
    }
}
