package dev.millrace.config;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * What a feed's {@code replica_config} means.
 *
 * @param stuckDuration how long a feed may retry before it fails; null for as long as it takes
 * @param sinkDefaults settings that are also sink URI parameters, by parameter name; the URI wins over them
 * @param document the given settings that have an effect, as JSON with their secrets, for the store
 */
public record ReplicaConfig(
        long memoryQuota,
        @Nullable Duration stuckDuration,
        Filter filter,
        List<Dispatcher> dispatchers,
        List<ColumnSelector> columnSelectors,
        Integrity integrity,
        Map<String, String> sinkDefaults,
        String document) {

    public static final ReplicaConfig DEFAULTS = new ReplicaConfig(
            1L << 30,
            null,
            new Filter(List.of("*.*"), false, Keyless.FAIL, List.of()),
            List.of(),
            List.of(),
            new Integrity(false, false),
            Map.of(),
            "{}");

    /**
     * Reads what {@link #document} holds, or any {@code replica_config} in JSON.
     *
     * @throws InvalidInputException with every problem
     */
    public static ReplicaConfig fromDocument(String json) {
        var document = ReplicaDocument.read(JsonMapper.shared().readTree(json));
        if (!document.problems().isEmpty()) {
            throw new InvalidInputException(document.problems());
        }
        return document.config();
    }

    /** Which changes the feed carries. {@code caseSensitive} holds for every matcher of the feed. */
    public record Filter(List<String> rules, boolean caseSensitive, Keyless keyless, List<EventFilter> events) {}

    /** What becomes of a table with no primary key and no NOT NULL unique key. */
    public enum Keyless {
        FAIL,
        /** {@code force_replicate}. */
        REPLICATE,
        /** {@code ignore_ineligible_table}. */
        IGNORE
    }

    /** Drops the matching tables' events of the named types, and DDL that matches a pattern. */
    public record EventFilter(List<String> matcher, List<String> ignoreEvent, List<String> ignoreSql) {}

    /** Where the matching tables' changes go. What was not given is empty. */
    public record Dispatcher(
            List<String> matcher,
            String topic,
            String partition,
            String index,
            List<String> columns,
            String targetSchema,
            String targetTable) {

        public Dispatcher(List<String> matcher, String topic, String partition, String index, List<String> columns) {
            this(matcher, topic, partition, index, columns, "", "");
        }

        /** Whether it gives a table another name, which only a SQL sink does. */
        public boolean renames() {
            return !targetSchema.isBlank() || !targetTable.isBlank();
        }
    }

    /** The columns to keep of the matching tables. */
    public record ColumnSelector(List<String> matcher, List<String> columns) {}

    /** {@code integrity_check_level=correctness} and {@code corruption_handle_level=error}. */
    public record Integrity(boolean checked, boolean failOnCorruption) {}

    @Override
    public String toString() {
        return "ReplicaConfig[filter=" + filter + ", dispatchers=" + dispatchers + "]";
    }
}
