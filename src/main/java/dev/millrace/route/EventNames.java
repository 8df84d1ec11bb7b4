package dev.millrace.route;

import dev.millrace.change.DdlKind;
import dev.millrace.change.Operation;
import dev.millrace.config.Names;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/** The names that {@code ignore_event} takes, each with the operations or kinds of DDL that it stands for. */
final class EventNames {
    private static final Set<DdlKind> NOT_ALTER_TABLE = EnumSet.of(
            DdlKind.CREATE_SCHEMA,
            DdlKind.ALTER_SCHEMA,
            DdlKind.DROP_SCHEMA,
            DdlKind.CREATE_TABLE,
            DdlKind.DROP_TABLE,
            DdlKind.TRUNCATE_TABLE,
            DdlKind.RENAME_TABLE,
            DdlKind.CREATE_VIEW,
            DdlKind.DROP_VIEW);
    private static final Set<String> NOT_TOLD_APART = Set.of(
            "rebase auto id",
            "reorganize table partition",
            "alter table partitioning",
            "remove table partitioning",
            "alter index visibility");
    private static final Map<String, Set<? extends Enum<?>>> EVENTS = events();

    private EventNames() {}

    static Set<? extends Enum<?>> parse(String typed) {
        String name = StringUtils.normalizeSpace(typed.toLowerCase(Locale.ROOT).replaceAll("[_-]", " "));
        if (NOT_TOLD_APART.contains(name)) {
            throw new Syntax(
                    "is not told apart from other ALTER TABLE statements",
                    "Use 'alter table', or match the statement with ignore_sql.");
        }
        return Optional.ofNullable(EVENTS.get(name))
                .orElseThrow(() -> new Syntax("is not a type of event", Names.suggest(name, EVENTS.keySet())));
    }

    private static Map<String, Set<? extends Enum<?>>> events() {
        var events = new HashMap<String, Set<? extends Enum<?>>>();
        for (Operation operation : Operation.values()) {
            events.put(operation.name().toLowerCase(Locale.ROOT), Set.of(operation));
        }
        for (DdlKind kind : DdlKind.values()) {
            String name = kind.name().toLowerCase(Locale.ROOT).replace('_', ' ');
            events.put(
                    name.replace("partition", "table partition").replace("charset", "charset and collate"),
                    Set.of(kind));
        }
        events.put("all dml", EnumSet.allOf(Operation.class));
        events.put("all ddl", EnumSet.allOf(DdlKind.class));
        events.put("alter table", EnumSet.complementOf(EnumSet.copyOf(NOT_ALTER_TABLE)));
        events.put("create database", Set.of(DdlKind.CREATE_SCHEMA));
        events.put("drop database", Set.of(DdlKind.DROP_SCHEMA));
        events.put("modify schema charset and collate", Set.of(DdlKind.ALTER_SCHEMA));
        events.put("create index", Set.of(DdlKind.ADD_INDEX));
        // Only TiDB has these statements, so there is nothing to drop.
        List.of("recover table", "alter ttl info", "alter table remove ttl")
                .forEach(name -> events.put(name, Set.of()));
        return Map.copyOf(events);
    }
}
