package dev.millrace.api;

import dev.millrace.change.ErrorCode;
import dev.millrace.config.InvalidInputException;
import dev.millrace.config.Names;
import dev.millrace.config.Setting;
import dev.millrace.config.SettingsTable;
import org.apache.commons.lang3.StringUtils;
import org.springframework.http.server.reactive.ServerHttpRequest;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Reads a query strictly, since a misspelt {@code dry_run} that passed unnoticed would do the real thing. */
final class Query {

    private Query() {}

    /** For a route that has no parameters of its own. */
    static void check(ServerHttpRequest request) {
        read(RequestTables.QUERY, parameters(request));
    }

    static ObjectNode read(SettingsTable table, ObjectNode parameters) {
        SettingsTable.Reading reading = table.read("", parameters);
        if (!reading.problems().isEmpty()) {
            throw new InvalidInputException(reading.problems());
        }
        return reading.values();
    }

    static ObjectNode parameters(ServerHttpRequest request) {
        ObjectNode parameters = JsonNodeFactory.instance.objectNode();
        request.getQueryParams().forEach((typed, values) -> {
            String name = Setting.canonical(typed);
            if (values.size() > 1 || parameters.has(name)) {
                throw new InvalidInputException(
                        Names.shown(typed), ErrorCode.INVALID_PARAMETER, "It is given twice.", "Give it once.");
            }
            parameters.put(name, StringUtils.defaultIfBlank(values.get(0), name.equals("dry_run") ? "true" : ""));
        });
        return parameters;
    }
}
