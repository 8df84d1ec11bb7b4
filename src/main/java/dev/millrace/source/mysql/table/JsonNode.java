package dev.millrace.source.mysql.table;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A JSON value. It stays in its stored form unless an edit has to reach inside it. */
sealed interface JsonNode {

    /** This object or array in a form that can be edited. */
    default JsonNode opened() {
        return this;
    }

    /** {@code bytes} starts at the value, and is used up by printing it. */
    record Stored(int type, Cursor bytes) implements JsonNode {

        @Override
        public JsonNode opened() {
            var container = new JsonContainer(this);
            if (container.isObject()) {
                var members = new TreeMap<Cursor, JsonNode>(BinaryJson::compareKeys);
                for (JsonContainer.Member member : container.membersInByteOrder()) {
                    members.put(member.key(), member.value());
                }
                return new OpenObject(members);
            }
            var elements = new ArrayList<JsonNode>();
            for (int index = 0; index < container.size(); index++) {
                elements.add(container.value(index));
            }
            return new OpenArray(elements);
        }
    }

    record OpenObject(NavigableMap<Cursor, JsonNode> members) implements JsonNode {}

    record OpenArray(List<JsonNode> elements) implements JsonNode {}
}
