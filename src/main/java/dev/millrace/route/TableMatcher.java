package dev.millrace.route;

import dev.millrace.change.ErrorCode;
import dev.millrace.change.TableName;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** A list of {@code schema.table} rules. The last one that matches decides, and no match excludes. */
final class TableMatcher {
    private final List<Rule> rules;

    private TableMatcher(List<Rule> rules) {
        this.rules = rules;
    }

    static TableMatcher read(List<String> texts, boolean caseSensitive, Field field) {
        if (texts.stream().allMatch(TableMatcher::isComment)) {
            field.problem("There is no rule, so no table would match.", "Give at least one, such as \"*.*\".");
        }
        List<Optional<Rule>> rules = field.reportedAs(ErrorCode.INVALID_FILTER_RULE)
                .parseEach(texts, text -> isComment(text) ? Optional.empty() : Optional.of(parse(text, caseSensitive)));
        return new TableMatcher(rules.stream().flatMap(Optional::stream).toList());
    }

    /** A schema alone matches if any of its tables could. */
    boolean matches(TableName name) {
        for (int index = rules.size() - 1; index >= 0; index--) {
            Rule rule = rules.get(index);
            if (rule.schema().test(name.schema())
                    && (name.isSchema()
                            ? rule.includes() || rule.everyTable()
                            : rule.table().test(name.table()))) {
                return rule.includes();
            }
        }
        return false;
    }

    private static boolean isComment(String text) {
        return text.isBlank() || text.strip().startsWith("#");
    }

    private static Rule parse(String text, boolean caseSensitive) {
        var reader = new RuleReader(text, caseSensitive);
        boolean includes = !reader.skip('!');
        Predicate<String> schema = reader.name();
        if (!reader.skip('.')) {
            throw new Syntax("names no table", "Write schema.table, or schema.* for all of a schema's tables.");
        }
        boolean everyTable = reader.restMatchesAll();
        Predicate<String> table = reader.name();
        reader.requireEnd();
        return new Rule(includes, schema, table, everyTable);
    }

    private record Rule(boolean includes, Predicate<String> schema, Predicate<String> table, boolean everyTable) {}
}
