package dev.millrace.config;

import dev.millrace.config.ReplicaConfig.ColumnSelector;
import dev.millrace.config.ReplicaConfig.Dispatcher;
import dev.millrace.config.ReplicaConfig.EventFilter;
import dev.millrace.config.ReplicaConfig.Filter;
import dev.millrace.config.ReplicaConfig.Integrity;
import dev.millrace.config.ReplicaConfig.Keyless;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** A {@code replica_config} as a tree of its sound settings, with what reading it found. */
public final class ReplicaDocument {

    public static final String FIELD = "replica_config";

    private static final List<Setting> SINK_PARAMETERS = ReplicaSettings.TABLE.settings().stream()
            .filter(setting -> setting.treatment() == Setting.Treatment.SINK_PARAMETER)
            .toList();

    private final SettingsTable.Reading reading;
    private final ObjectNode values;

    private ReplicaDocument(SettingsTable.Reading reading) {
        this.reading = reading;
        this.values = reading.values();
    }

    public static ReplicaDocument read(JsonNode given) {
        return new ReplicaDocument(ReplicaSettings.TABLE.read(FIELD, given));
    }

    public static ReplicaDocument of(ReplicaConfig config) {
        return read(JsonMapper.shared().readTree(config.document()));
    }

    public List<Problem> problems() {
        return reading.problems();
    }

    public List<String> warnings() {
        return reading.warnings();
    }

    /** A setting that has a problem counts as not given, so that the others can still be checked. */
    public ReplicaConfig config() {
        long quota = values.path("memory_quota").asLong(0);
        long stuckNanos = values.path("changefeed_error_stuck_duration").asLong(0);
        return new ReplicaConfig(
                quota == 0 ? ReplicaConfig.DEFAULTS.memoryQuota() : quota,
                stuckNanos == 0 ? null : Duration.ofNanos(stuckNanos),
                filter(),
                each(
                        "/sink/dispatchers",
                        rule -> new Dispatcher(
                                texts(rule.path("matcher")),
                                rule.path("topic").asString(""),
                                rule.path("partition").asString(""),
                                rule.path("index").asString(""),
                                texts(rule.path("columns")),
                                rule.path("target_schema").asString(""),
                                rule.path("target_table").asString(""))),
                each(
                        "/sink/column_selectors",
                        rule -> new ColumnSelector(texts(rule.path("matcher")), texts(rule.path("columns")))),
                integrity(),
                sinkDefaults(),
                values.toString());
    }

    /** How long a feed must have written nothing to count as synced. */
    public Duration syncedAfter() {
        return Duration.ofSeconds(
                values.at("/synced_status/synced_check_interval").asLong(300));
    }

    /** The lag under which a feed can count as synced. */
    public Duration syncedLag() {
        return Duration.ofSeconds(
                values.at("/synced_status/checkpoint_interval").asLong(15));
    }

    /** The settings without their secrets, and with the defaults that TiCDC's scripts expect to find. */
    public ObjectNode shown() {
        ReplicaConfig config = config();
        ObjectNode shown = withSinkTexts(Masking::setting);
        shown.put("memory_quota", config.memoryQuota());
        for (String flag : List.of("case_sensitive", "force_replicate", "ignore_ineligible_table")) {
            shown.put(flag, values.path(flag).asBoolean(false));
        }
        config.filter().rules().forEach(shown.withObject("/filter").putArray("rules")::add);
        shown.withObject("/integrity")
                .put("integrity_check_level", config.integrity().checked() ? "correctness" : "none")
                .put("corruption_handle_level", config.integrity().failOnCorruption() ? "error" : "warn");
        return shown;
    }

    /** A copy in which {@code change} has mapped each sink parameter's name and text to a new text. */
    ObjectNode withSinkTexts(BiFunction<String, String, String> change) {
        ObjectNode copy = values.deepCopy();
        for (Setting setting : SINK_PARAMETERS) {
            JsonNode value = values.at(pointer(setting));
            if (value.isString()) {
                copy.withObject(pointer(setting).head())
                        .put(setting.name(), change.apply(setting.detail(), value.asString()));
            }
        }
        return copy;
    }

    private Filter filter() {
        List<String> rules = texts(values.at("/filter/rules"));
        return new Filter(
                rules.isEmpty() ? ReplicaConfig.DEFAULTS.filter().rules() : rules,
                values.path("case_sensitive").asBoolean(false),
                keyless(),
                each(
                        "/filter/event_filters",
                        rule -> new EventFilter(
                                texts(rule.path("matcher")),
                                texts(rule.path("ignore_event")),
                                texts(rule.path("ignore_sql")))));
    }

    private Keyless keyless() {
        if (values.path("force_replicate").asBoolean(false)) {
            return Keyless.REPLICATE;
        }
        return values.path("ignore_ineligible_table").asBoolean(false) ? Keyless.IGNORE : Keyless.FAIL;
    }

    private Integrity integrity() {
        return new Integrity(
                values.at("/integrity/integrity_check_level").asString("").equals("correctness"),
                values.at("/integrity/corruption_handle_level").asString("").equals("error"));
    }

    private Map<String, String> sinkDefaults() {
        var defaults = new HashMap<String, String>();
        for (Setting setting : SINK_PARAMETERS) {
            JsonNode value = values.at(pointer(setting));
            if (!value.isMissingNode()) {
                defaults.put(setting.detail(), value.isArray() ? String.join(",", texts(value)) : value.asString());
            }
        }
        return Map.copyOf(defaults);
    }

    private <T> List<T> each(String pointer, Function<JsonNode, T> read) {
        return values.at(pointer).valueStream().map(read).toList();
    }

    private static List<String> texts(JsonNode list) {
        return list.valueStream().map(JsonNode::asString).toList();
    }

    private static JsonPointer pointer(Setting setting) {
        return JsonPointer.compile("/" + setting.path().replace('.', '/'));
    }
}
