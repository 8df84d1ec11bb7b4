package dev.millrace.config;

import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.commons.lang3.BooleanUtils;

/**
 * Reads a URI's parameters for its connector, and gathers every problem instead of stopping at the first. A name is
 * known by being asked for, so a connector asks for all of its names and then calls {@link #finish}. A bad value reads
 * as absent until then.
 */
public final class Parameters {

    private final UriField field;
    private final Map<String, String> given;
    private final Map<String, String> values;
    private final Set<String> known = new HashSet<>();
    private final List<Problem> problems = new ArrayList<>();
    private final List<String> warnings = new ArrayList<>();

    public Parameters(ConnectorUri uri) {
        this(uri, Map.of());
    }

    /** {@code fallbacks} stand in for parameters that the URI does not give. */
    public Parameters(ConnectorUri uri, Map<String, String> fallbacks) {
        this.field = uri.field();
        this.given = uri.parameters();
        this.values = new LinkedHashMap<>(fallbacks);
        given.forEach((name, value) -> values.compute(name, (key, fallback) -> value.isEmpty() ? fallback : value));
    }

    public Optional<String> text(String name) {
        known.add(name);
        return Optional.ofNullable(values.get(name));
    }

    public Optional<Boolean> flag(String name) {
        return parsed(name, "true or false", text -> Optional.ofNullable(BooleanUtils.toBooleanObject(text)));
    }

    public Optional<Long> number(String name, long min, long max) {
        return parsed(
                name,
                "a whole number from %d to %d".formatted(min, max),
                text -> wholeNumber(text).filter(number -> number >= min && number <= max));
    }

    static Optional<Long> wholeNumber(String text) {
        return Optional.of(text.strip())
                .filter(digits -> digits.matches("[-+]?[0-9]{1,19}"))
                .map(BigInteger::new)
                .filter(number -> number.bitLength() < Long.SIZE)
                .map(BigInteger::longValue);
    }

    public Optional<Duration> duration(String name) {
        return parsed(name, "a duration with its unit, such as 500ms, 10s or 5m", Durations::parse);
    }

    /** One of {@code choices}, which are in lower case. Letter case and {@code _} for {@code -} do not matter. */
    public Optional<String> choice(String name, List<String> choices) {
        return parsed(
                name,
                "one of " + String.join(", ", choices),
                text -> Optional.of(text.toLowerCase(Locale.ROOT).replace('_', '-'))
                        .filter(choices::contains));
    }

    /** A value that {@code parser} accepts; {@code expected} completes "Set it to ...". */
    public <T> Optional<T> parsed(String name, String expected, Function<String, Optional<T>> parser) {
        return text(name).flatMap(text -> {
            Optional<T> value = parser.apply(text.strip());
            if (value.isEmpty()) {
                problem(
                        "The parameter '%s' cannot be '%s'.".formatted(name, Masking.setting(name, text)),
                        "Set it to " + expected + ".");
            }
            return value;
        });
    }

    /** The parameters whose names begin with {@code prefix}, by the rest of their names. */
    public Map<String, String> withPrefix(String prefix) {
        var found = new TreeMap<String, String>();
        values.forEach((name, value) -> {
            if (name.startsWith(prefix) && name.length() > prefix.length()) {
                known.add(name);
                found.put(name.substring(prefix.length()), value);
            }
        });
        return found;
    }

    /** Accepts a parameter that has no effect here, with a warning that says why. */
    public void ignore(String name, String reason) {
        text(name).ifPresent(value -> warn("The parameter '%s' has no effect: %s.".formatted(name, reason)));
    }

    public void warn(String warning) {
        warnings.add(field.fieldName() + ": " + warning);
    }

    public void problem(String message, String remedy) {
        problems.add(field.problem(message, remedy));
    }

    /**
     * Returns the warnings.
     *
     * @throws InvalidInputException with every bad value, and every name in the URI that nobody asked for
     */
    public List<String> finish() {
        given.keySet().stream()
                .filter(name -> !known.contains(name))
                .forEach(name -> problem("The parameter '%s' is unknown.".formatted(name), Names.suggest(name, known)));
        if (!problems.isEmpty()) {
            throw new InvalidInputException(problems);
        }
        return List.copyOf(warnings);
    }
}
