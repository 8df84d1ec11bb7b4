package dev.millrace.config;

import dev.millrace.change.ErrorCode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;
import org.tomlj.Toml;
import org.tomlj.TomlArray;
import org.tomlj.TomlParseError;
import org.tomlj.TomlParseOptions;
import org.tomlj.TomlParseResult;
import org.tomlj.TomlPosition;
import org.tomlj.TomlTable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** A TiCDC configuration file, as the tree that its JSON form would be, and the line of each field. */
public final class TomlDocument {

    private static final int MAX_LENGTH = 256 * 1024;
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
    private static final TomlParseOptions OPTIONS =
            TomlParseOptions.sourceless().withMaxNestingDepth(16);

    private final Map<String, Integer> lines = new HashMap<>();
    private final JsonNode tree;

    private TomlDocument(TomlTable file) {
        this.tree = convert(ReplicaDocument.FIELD, file);
    }

    /** Throws {@link InvalidInputException} at the first syntax error; those after it tend to be its echoes. */
    public static TomlDocument parse(String text) {
        if (text.length() > MAX_LENGTH) {
            throw new InvalidInputException(
                    ReplicaDocument.FIELD,
                    ErrorCode.INVALID_REPLICA_CONFIG,
                    "The TOML file is longer than 262,144 characters.",
                    "Shorten it, or send its settings as JSON, which is read much faster.");
        }
        TomlParseResult file = Toml.parse(Strings.CS.removeStart(text, "\uFEFF"), OPTIONS);
        if (file.hasErrors()) {
            throw malformed(file.errors().get(0));
        }
        return new TomlDocument(file);
    }

    public JsonNode tree() {
        return tree;
    }

    /** The problem with the line of its field, or of the nearest section around it, if that is in this file. */
    public Problem locate(Problem problem) {
        String field = Setting.canonical(problem.field());
        while (!field.isEmpty() && !lines.containsKey(field)) {
            field = field.substring(0, Math.max(0, StringUtils.lastIndexOfAny(field, ".", "[")));
        }
        if (field.isEmpty()) {
            return problem;
        }
        String message = "Line %d: %s".formatted(lines.get(field), problem.message());
        return new Problem(problem.field(), problem.code(), message, problem.remedy());
    }

    private JsonNode convert(String field, @Nullable Object value) {
        if (value instanceof TomlTable table) {
            ObjectNode object = NODES.objectNode();
            for (String key : table.keySet()) {
                String member = field + "." + Setting.canonical(key);
                note(member, table.inputPositionOf(List.of(key)));
                object.set(key, convert(member, table.get(List.of(key))));
            }
            return object;
        }
        if (value instanceof TomlArray array) {
            ArrayNode list = NODES.arrayNode();
            for (int i = 0; i < array.size(); i++) {
                String item = field + "[" + i + "]";
                note(item, array.inputPositionOf(i));
                list.add(convert(item, array.get(i)));
            }
            return list;
        }
        if (value instanceof Boolean flag) {
            return NODES.booleanNode(flag);
        }
        if (value instanceof Long number) {
            return NODES.numberNode(number);
        }
        return value instanceof Double number ? NODES.numberNode(number) : NODES.stringNode(String.valueOf(value));
    }

    private void note(String field, @Nullable TomlPosition position) {
        if (position != null) {
            lines.put(field, position.line());
        }
    }

    /** The parser's own message can quote the file, and so a secret. */
    private static InvalidInputException malformed(TomlParseError error) {
        boolean repeated = String.valueOf(error.getMessage()).contains("previously defined");
        return new InvalidInputException(
                ReplicaDocument.FIELD,
                ErrorCode.INVALID_REPLICA_CONFIG,
                "Line %d, column %d: %s."
                        .formatted(
                                error.position().line(),
                                error.position().column(),
                                repeated ? "this key or table is defined twice" : "this is not valid TOML"),
                repeated
                        ? "Give it once."
                        : "Check its quotes, commas and brackets. With curl, send the file by --data-binary, which"
                                + " keeps its line ends.");
    }
}
