package dev.millrace.route;

import com.google.re2j.Pattern;
import dev.millrace.change.Change;
import dev.millrace.change.RowChange;
import dev.millrace.change.SchemaChange;
import dev.millrace.change.TableName;
import dev.millrace.config.InvalidInputException;
import dev.millrace.config.ReplicaConfig;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** {@code filter.event_filters}: a change is dropped if any of them says so. Any thread may ask. */
public final class EventFilters {
    private static final int MAX_REMEMBERED_TABLES = 50_000;

    private final List<Rule> rules;
    private final Map<TableName, List<Rule>> rulesByTable = new ConcurrentHashMap<>();

    EventFilters(ReplicaConfig.Filter filter, Field root) {
        this.rules = root.child("filter.event_filters")
                .each(filter.events(), (events, field) -> Rule.read(events, filter.caseSensitive(), field));
    }

    /** Throws {@link InvalidInputException} if a filter is malformed. */
    public static EventFilters of(ReplicaConfig.Filter filter) {
        return Field.readOrThrow(root -> new EventFilters(filter, root));
    }

    /** A rename is judged by the table's old name. */
    public boolean drops(Change change) {
        if (rules.isEmpty()) {
            return false;
        }
        TableName name = change instanceof SchemaChange ddl ? Router.formerName(ddl) : change.tableName();
        for (Rule rule : rulesFor(name)) {
            if (rule.drops(change)) {
                return true;
            }
        }
        return false;
    }

    private List<Rule> rulesFor(TableName name) {
        List<Rule> matching = rulesByTable.get(name);
        if (matching == null) {
            if (rulesByTable.size() >= MAX_REMEMBERED_TABLES) {
                rulesByTable.clear();
            }
            matching =
                    rules.stream().filter(rule -> rule.tables().matches(name)).toList();
            rulesByTable.put(name, matching);
        }
        return matching;
    }

    private record Rule(TableMatcher tables, Set<Enum<?>> events, List<Pattern> statements) {

        static Rule read(ReplicaConfig.EventFilter filter, boolean caseSensitive, Field field) {
            TableMatcher tables = TableMatcher.read(filter.matcher(), caseSensitive, field.child("matcher"));
            var events = new HashSet<Enum<?>>();
            field.child("ignore_event")
                    .parseEach(filter.ignoreEvent(), EventNames::parse)
                    .forEach(events::addAll);
            // Spaces at a pattern's ends are part of it.
            List<Pattern> statements = field
                    .child("ignore_sql")
                    .each(filter.ignoreSql(), (text, item) -> item.parse(text, stripped -> statementPattern(text)))
                    .stream()
                    .flatMap(Optional::stream)
                    .toList();
            return new Rule(tables, events, statements);
        }

        private static Pattern statementPattern(String text) {
            if (text.isBlank()) {
                throw new Syntax("would match every statement", "Remove it, or put 'all ddl' in ignore_event.");
            }
            return Regex.compile(text, 0);
        }

        boolean drops(Change change) {
            if (change instanceof SchemaChange ddl) {
                return events.contains(ddl.kind())
                        || statements.stream()
                                .anyMatch(pattern -> pattern.matcher(ddl.sql()).find());
            }
            return events.contains(((RowChange) change).operation());
        }
    }
}
