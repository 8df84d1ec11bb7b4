package dev.millrace.config;

import dev.millrace.change.ErrorCode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The names that a document may hold. A section is named by its path with a final dot, the top one by "". */
public final class SettingsTable {

    private final ErrorCode code;
    private final List<Setting> settings;
    private final Map<String, Setting> byPath;
    private final Set<String> sections;
    private final Map<String, String> aliases;

    /**
     * What a document came to.
     *
     * @param values the sound settings that have an effect, in the table's spelling and with their proper types
     */
    public record Reading(ObjectNode values, List<Problem> problems, List<String> warnings) {}

    /** {@code aliases} gives, for the path of another spelling, the name that it stands for. */
    public SettingsTable(ErrorCode code, List<Setting> settings, Map<String, String> aliases) {
        this.code = code;
        this.settings = List.copyOf(settings);
        this.aliases = Map.copyOf(aliases);
        this.byPath = settings.stream().collect(Collectors.toUnmodifiableMap(Setting::path, setting -> setting));
        this.sections = settings.stream()
                .map(Setting::path)
                .<String>mapMulti((path, found) -> {
                    for (int dot = path.indexOf('.'); dot >= 0; dot = path.indexOf('.', dot + 1)) {
                        found.accept(path.substring(0, dot + 1));
                    }
                })
                .collect(Collectors.toUnmodifiableSet());
    }

    public List<Setting> settings() {
        return settings;
    }

    /** Checks the whole document. {@code field} is where it lies in the request, or "" if it is the request. */
    public Reading read(String field, JsonNode document) {
        return new SettingsReader(this, code).read(field, document);
    }

    String nameOf(String section, String typed) {
        String name = Setting.canonical(typed);
        return aliases.getOrDefault(section + name, name);
    }

    boolean knows(String section, String name) {
        String path = section + name;
        return name.matches("\\w+") && (byPath.containsKey(path) || hasSection(path + ".") || hasSection(path + "[]."));
    }

    Optional<Setting> setting(String path) {
        return Optional.ofNullable(byPath.get(path));
    }

    boolean hasSection(String section) {
        return sections.contains(section);
    }

    /** The remedy for an unknown name: where it belongs if it is only misplaced, and otherwise the nearest name. */
    String suggest(String section, String typed) {
        String name = Setting.canonical(typed);
        Optional<String> home = settings.stream()
                .map(setting -> setting.path().replace("[]", ""))
                .filter(path -> (path + ".").contains("." + name + ".") || (path + ".").startsWith(name + "."))
                .map(path -> path.substring(0, ("." + path + ".").indexOf("." + name + ".") + name.length()))
                .findFirst();
        if (home.isPresent()) {
            return "Nest it in its own section, along the path '%s'.".formatted(home.get());
        }
        return Names.suggest(
                typed,
                settings.stream()
                        .map(Setting::path)
                        .filter(path -> path.startsWith(section))
                        .map(path -> path.substring(section.length()).replaceAll("[.\\[].*", ""))
                        .map(known -> typed.contains("-") ? known.replace('_', '-') : known)
                        .collect(Collectors.toSet()));
    }
}
