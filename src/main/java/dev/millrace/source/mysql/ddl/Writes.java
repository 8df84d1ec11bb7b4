package dev.millrace.source.mysql.ddl;

import dev.millrace.change.TableName;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;

/** Finds the tables that a write names. Those that it reaches through a trigger, a view or a function are unseen. */
final class Writes {

    private Writes() {}

    static Statement insert(Tokens tokens) {
        tokens.skipAll("LOW_PRIORITY", "DELAYED", "HIGH_PRIORITY", "IGNORE", "INTO");
        return write(List.of(tokens.tableName()));
    }

    static Statement load(Tokens tokens) {
        tokens.skipTo("INTO");
        tokens.skipAll("INTO", "TABLE");
        return write(List.of(tokens.tableName()));
    }

    /** Takes every name that stands where a table can, up to one of {@code ends}. That may include aliases. */
    static Statement joined(Tokens tokens, String... ends) {
        var tables = new LinkedHashSet<TableName>();
        tokens.skipAll("LOW_PRIORITY", "IGNORE");
        boolean tableMayFollow = true;
        while (tokens.hasMore() && !(tokens.atTopLevel() && tokens.at(ends))) {
            if (tokens.accept(",", "(", "FROM", "USING", "JOIN", "STRAIGHT_JOIN", "OJ")) {
                tableMayFollow = true;
            } else if (tableMayFollow && (tokens.atName() || tokens.at("."))) {
                tables.add(tokens.tableName());
                tableMayFollow = false;
            } else {
                tokens.next();
            }
        }
        return write(tables);
    }

    // A name with no schema, in a session that has no default one, is not a table.
    private static Statement write(Collection<TableName> names) {
        return new Statement.Write(names.stream()
                .filter(name -> !name.schema().isEmpty() && !name.table().isEmpty())
                .toList());
    }
}
