package dev.millrace.route;

import dev.millrace.change.TableName;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** A dispatcher's {@code topic}, such as {@code cdc_{schema}_{table}}. */
record TopicTemplate(String text) {
    static final TopicTemplate DEFAULT_TOPIC = new TopicTemplate("");

    private static final String SCHEMA = "{schema}";
    private static final String TABLE = "{table}";
    private static final int MAX_LENGTH = 249;
    private static final Pattern SHAPE = Pattern.compile("[\\w.-]*+(\\{schema}[\\w.-]*+)?(\\{table}[\\w.-]*+)?");
    private static final Pattern ILLEGAL = Pattern.compile("[^\\w.-]");

    static TopicTemplate parse(String text, boolean topicPerTable) {
        if (!SHAPE.matcher(text).matches()) {
            throw new Syntax(
                    "is not a topic template",
                    "Use letters, digits and . _ - around {schema} and {table}, each at most once and in that order,"
                            + " as in cdc_{schema}_{table}.");
        }
        if (text.length() > MAX_LENGTH) {
            throw new Syntax("is longer than a topic's name may be, 249 characters", "Shorten it.");
        }
        if (topicPerTable && text.contains(SCHEMA) != text.contains(TABLE)) {
            throw new Syntax(
                    "would put several tables' Avro schemas under one subject", "Use both {schema} and {table}.");
        }
        return new TopicTemplate(text);
    }

    String topic(TableName name, String defaultTopic) {
        if (text.isEmpty()) {
            return defaultTopic;
        }
        String topic = text.replace(SCHEMA, legal(name.schema())).replace(TABLE, legal(name.table()));
        return topic.equals(".") || topic.equals("..") ? topic.replace('.', '_') : StringUtils.left(topic, MAX_LENGTH);
    }

    private static String legal(String name) {
        return ILLEGAL.matcher(name).replaceAll("_");
    }
}
