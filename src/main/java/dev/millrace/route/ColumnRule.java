package dev.millrace.route;

import dev.millrace.config.ReplicaConfig;
import java.util.List;
import java.util.function.Predicate;

/** One of {@code sink.column_selectors}. The last pattern that matches a column decides, in any letter case. */
record ColumnRule(TableMatcher tables, List<Choice> choices) {

    record Choice(boolean keeps, Predicate<String> name) {}

    static ColumnRule read(ReplicaConfig.ColumnSelector selector, boolean caseSensitive, Field field) {
        TableMatcher tables = TableMatcher.read(selector.matcher(), caseSensitive, field.child("matcher"));
        List<Choice> choices = field.child("columns").parseEach(selector.columns(), ColumnRule::parse);
        if (choices.size() == selector.columns().size() && choices.stream().noneMatch(Choice::keeps)) {
            field.child("columns")
                    .problem("No column would be kept.", "List those to keep, or begin with \"*\" and exclude with !.");
        }
        return new ColumnRule(tables, choices);
    }

    boolean keeps(String column) {
        return choices.stream()
                .filter(choice -> choice.name().test(column))
                .reduce((earlier, later) -> later)
                .map(Choice::keeps)
                .orElse(false);
    }

    private static Choice parse(String text) {
        var reader = new RuleReader(text, false);
        var choice = new Choice(!reader.skip('!'), reader.name());
        reader.requireEnd();
        return choice;
    }
}
