package dev.millrace.config;

import dev.millrace.change.ErrorCode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** One walk of a document against a table. No problem quotes a value, since any value may be a secret. */
final class SettingsReader {

    /** Each unknown name costs a search, and nobody reads more problems than this. */
    private static final int MAX_PROBLEMS = 100;

    private static final int MAX_ITEMS = 10_000;

    private final SettingsTable table;
    private final ErrorCode code;
    private final List<Problem> problems = new ArrayList<>();
    private final Map<String, List<String>> ignoredByReason = new LinkedHashMap<>();

    SettingsReader(SettingsTable table, ErrorCode code) {
        this.table = table;
        this.code = code;
    }

    SettingsTable.Reading read(String field, JsonNode document) {
        ObjectNode values = section("", field, document);
        List<String> warnings = ignoredByReason.entrySet().stream()
                .map(ignored ->
                        "%s: no effect (%s).".formatted(String.join(", ", ignored.getValue()), ignored.getKey()))
                .toList();
        return new SettingsTable.Reading(values, List.copyOf(problems), warnings);
    }

    private ObjectNode section(String section, String field, JsonNode given) {
        ObjectNode kept = JsonNodeFactory.instance.objectNode();
        if (!given.isObject()) {
            problem(field, "This is not an object.", "Write it as {\"name\": value}, or in TOML as a [table].");
            return kept;
        }
        var seen = new HashSet<String>();
        for (Map.Entry<String, JsonNode> entry : given.properties()) {
            if (problems.size() >= MAX_PROBLEMS) {
                break;
            }
            String name = table.nameOf(section, entry.getKey());
            String prefix = field.isEmpty() ? "" : field + ".";
            if (!table.knows(section, name)) {
                String shown = Names.shown(entry.getKey());
                problem(
                        prefix + shown,
                        "The name '%s' is unknown.".formatted(shown),
                        table.suggest(section, entry.getKey()));
            } else if (!SettingValues.isUnset(entry.getValue())) {
                if (!seen.add(name)) {
                    problem(prefix + name, "It is given twice, in two spellings.", "Give it once.");
                }
                member(section + name, prefix + name, entry.getValue()).ifPresent(sound -> kept.set(name, sound));
            }
        }
        return kept;
    }

    private Optional<JsonNode> member(String path, String field, JsonNode value) {
        if (value.isArray() && value.size() > MAX_ITEMS) {
            problem(field, "The list has more than 10,000 items.", "Let one pattern with * stand for many tables.");
            return Optional.empty();
        }
        Optional<Setting> setting = table.setting(path);
        if (setting.isPresent()) {
            return leaf(setting.get(), field, value);
        }
        JsonNode inner =
                table.hasSection(path + "[].") ? list(path + "[].", field, value) : section(path + ".", field, value);
        return Optional.of(inner).filter(members -> !members.isEmpty());
    }

    private ArrayNode list(String section, String field, JsonNode given) {
        ArrayNode kept = JsonNodeFactory.instance.arrayNode();
        if (!given.isArray()) {
            problem(field, "This is not a list.", "Write it as [{...}], or in TOML as a [[table]].");
            return kept;
        }
        for (int i = 0; i < given.size() && problems.size() < MAX_PROBLEMS; i++) {
            kept.add(section(section, field + "[" + i + "]", given.get(i)));
        }
        return kept;
    }

    private Optional<JsonNode> leaf(Setting setting, String field, JsonNode value) {
        if (setting.treatment() == Setting.Treatment.IGNORED) {
            ignoredByReason
                    .computeIfAbsent(setting.detail(), reason -> new ArrayList<>())
                    .add(field);
            return Optional.empty();
        }
        if (setting.treatment() == Setting.Treatment.REFUSED) {
            if (SettingValues.choice(setting, value).isEmpty()) {
                problem(field, "Millrace does not support '%s'.".formatted(setting.name()), setting.detail());
            }
            return Optional.empty();
        }
        boolean hasChoices = !setting.values().isEmpty();
        Optional<JsonNode> sound =
                hasChoices ? SettingValues.choice(setting, value) : SettingValues.typed(setting, value);
        if (sound.isEmpty()) {
            String expected = hasChoices
                    ? String.join(" or ", setting.values())
                    : setting.type().expected();
            problem(field, "'%s' cannot have this value.".formatted(setting.name()), "Set it to " + expected + ".");
        }
        return sound;
    }

    private void problem(String field, String message, String remedy) {
        problems.add(new Problem(field, code, message, remedy));
    }
}
