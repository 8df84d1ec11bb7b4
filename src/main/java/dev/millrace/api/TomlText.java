package dev.millrace.api;

import java.util.LinkedHashMap;
import java.util.Map;
import org.tomlj.MutableTomlTable;
import tools.jackson.databind.JsonNode;

/** Writes a response as TOML, with {@code -} in its names as TiCDC's files have it. */
final class TomlText {

    private TomlText() {}

    static String of(JsonNode object) {
        return MutableTomlTable.copyOf(table(object)).toToml();
    }

    private static Map<String, Object> table(JsonNode object) {
        var table = new LinkedHashMap<String, Object>();
        object.forEachEntry((name, value) -> table.put(name.replace('_', '-'), value(value)));
        return table;
    }

    private static Object value(JsonNode node) {
        return switch (node.getNodeType()) {
            case OBJECT -> table(node);
            case ARRAY -> node.valueStream().map(TomlText::value).toList();
            case BOOLEAN -> node.asBoolean();
            case NUMBER -> node.asLong();
            default -> node.asString();
        };
    }
}
