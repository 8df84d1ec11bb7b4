package dev.millrace.source.mysql.table;

import dev.millrace.change.FeedException;
import dev.millrace.change.RowBuilder;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Applies the edits that {@code binlog_row_value_options=PARTIAL_JSON} logs in place of a new document. */
final class JsonDiffs {

    private static final int REPLACE = 0;
    private static final int INSERT = 1;
    private static final int REMOVE = 2;

    private final int operation;
    private final List<JsonPath.Step> path;
    // Null for a removal.
    private final @Nullable JsonNode value;

    private JsonDiffs(Cursor in) {
        operation = in.u8();
        if (operation > REMOVE) {
            throw Undecodable.malformed("a JSON edit is of an unknown kind");
        }
        path = JsonPath.parse(in.utf8(in.packed()));
        value = operation == REMOVE ? null : BinaryJson.root(in.slice(in.packed()));
    }

    /** Prints the document after the edits. */
    static void apply(Cursor document, Cursor edits, RowBuilder out) {
        var printer = new BinaryJson(document.remaining() + edits.remaining(), out);
        JsonNode root = BinaryJson.root(document);
        while (edits.hasMore()) {
            root = new JsonDiffs(edits).applyTo(root, 0);
        }
        print(root, 0, printer, out);
    }

    private JsonNode applyTo(JsonNode node, int depth) {
        if (depth == path.size()) {
            if (operation != REPLACE || value == null) {
                throw misfit();
            }
            return value;
        }
        JsonNode container = node.opened();
        JsonPath.Step step = path.get(depth);
        if (container instanceof JsonNode.OpenObject object && step instanceof JsonPath.Key key) {
            applyTo(object.members(), key.name(), depth + 1);
        } else if (container instanceof JsonNode.OpenArray array && step instanceof JsonPath.Index index) {
            applyTo(array.elements(), index.in(array.elements().size()), depth + 1);
        } else {
            throw misfit();
        }
        return container;
    }

    private void applyTo(Map<Cursor, JsonNode> members, Cursor key, int depth) {
        JsonNode member = members.get(key);
        if (depth == path.size() && operation == INSERT) {
            members.put(key, value);
        } else if (member == null) {
            throw misfit();
        } else if (depth == path.size() && operation == REMOVE) {
            members.remove(key);
        } else {
            members.put(key, applyTo(member, depth));
        }
    }

    private void applyTo(List<JsonNode> elements, int index, int depth) {
        if (depth == path.size() && operation == INSERT) {
            elements.add(Math.max(index, 0), value);
        } else if (index < 0 || index >= elements.size()) {
            throw misfit();
        } else if (depth == path.size() && operation == REMOVE) {
            elements.remove(index);
        } else {
            elements.set(index, applyTo(elements.get(index), depth));
        }
    }

    private static void print(JsonNode node, int depth, BinaryJson printer, RowBuilder out) {
        String separator = "";
        if (node instanceof JsonNode.Stored stored) {
            printer.print(stored, depth);
        } else if (node instanceof JsonNode.OpenArray array) {
            out.appendByte('[');
            for (JsonNode element : array.elements()) {
                print(element, depth + 1, printer, out.append(separator));
                separator = ", ";
            }
            out.appendByte(']');
        } else if (node instanceof JsonNode.OpenObject object) {
            out.appendByte('{');
            for (Map.Entry<Cursor, JsonNode> member : object.members().entrySet()) {
                out.append(separator);
                printer.printString(member.getKey());
                print(member.getValue(), depth + 1, printer, out.append(": "));
                separator = ", ";
            }
            out.appendByte('}');
        }
    }

    private static FeedException misfit() {
        return Undecodable.malformed("a JSON edit does not fit the document before it");
    }
}
