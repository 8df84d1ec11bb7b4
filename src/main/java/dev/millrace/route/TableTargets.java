package dev.millrace.route;

import dev.millrace.change.FeedException;
import dev.millrace.change.RowBuilder;
import dev.millrace.change.RowChange;
import dev.millrace.change.Table;
import dev.millrace.change.TableName;
import dev.millrace.config.InvalidInputException;
import dev.millrace.config.ReplicaConfig;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Routing for a sink that writes tables: a dispatcher's {@code target-schema} and {@code target-table}, and columns. */
public final class TableTargets {

    private static final Pattern PLACEHOLDER = Pattern.compile("\\{(schema|table)}");

    private final List<Rule> dispatchers;
    private final List<ColumnRule> selectors;

    /**
     * A table version cut down to its selected columns.
     *
     * @param cut does the same to a change of that version; for one thread at a time
     */
    public record Selected(Table table, UnaryOperator<RowChange> cut) {}

    private record Rule(TableMatcher tables, String schema, String table) {}

    private TableTargets(ReplicaConfig config, Field root) {
        boolean caseSensitive = config.filter().caseSensitive();
        this.dispatchers = root.child("sink.dispatchers")
                .each(
                        config.dispatchers(),
                        (rule, field) -> new Rule(
                                TableMatcher.read(rule.matcher(), caseSensitive, field.child("matcher")),
                                template(rule.targetSchema(), "{schema}", field.child("target_schema")),
                                template(rule.targetTable(), "{table}", field.child("target_table"))));
        this.selectors = root.child("sink.column_selectors")
                .each(config.columnSelectors(), (rule, field) -> ColumnRule.read(rule, caseSensitive, field));
    }

    /** Throws {@link InvalidInputException} if a rule is malformed. */
    public static TableTargets of(ReplicaConfig config) {
        return Field.readOrThrow(root -> new TableTargets(config, root));
    }

    /** The first dispatcher that matches decides. */
    public TableName target(TableName source) {
        return dispatchers.stream()
                .filter(rule -> rule.tables().matches(source))
                .findFirst()
                .map(rule ->
                        new TableName(fill(rule.schema(), source), source.isSchema() ? "" : fill(rule.table(), source)))
                .orElse(source);
    }

    /** Throws a fatal {@link FeedException} if the table's column selector keeps no whole key. */
    public Selected select(Table table) {
        Optional<ColumnRule> selector = selectors.stream()
                .filter(rule -> rule.tables().matches(table.name()))
                .findFirst();
        var projection = new Projection(
                table, column -> selector.map(rule -> rule.keeps(column)).orElse(true));
        if (projection.table().columns().size() == table.columns().size()) {
            return new Selected(table, UnaryOperator.identity());
        }
        var rows = new RowBuilder();
        return new Selected(projection.table(), change -> projection.apply(change, rows));
    }

    private static String template(String typed, String unchanged, Field field) {
        return field.parse(typed, text -> {
                    if (StringUtils.containsAny(PLACEHOLDER.matcher(text).replaceAll(""), '{', '}')) {
                        throw new Syntax("has an unknown placeholder", "Use only {schema} and {table}.");
                    }
                    return text.isEmpty() ? unchanged : text;
                })
                .orElse(unchanged);
    }

    private static String fill(String template, TableName source) {
        return PLACEHOLDER
                .matcher(template)
                .replaceAll(found ->
                        Matcher.quoteReplacement(found.group(1).equals("schema") ? source.schema() : source.table()));
    }
}
