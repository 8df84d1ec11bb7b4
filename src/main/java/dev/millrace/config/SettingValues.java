package dev.millrace.config;

import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.lang3.BooleanUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** Gives a value its setting's type. A flag or a number in quotes counts, as templates and query strings make them. */
final class SettingValues {

    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
    private static final long SECOND = Duration.ofSeconds(1).toNanos();
    private static final double EXACT_DOUBLES = 0x1p53;

    private SettingValues() {}

    /** TiCDC writes null, "" or [] for what was never set. */
    static boolean isUnset(JsonNode value) {
        return value.isNull()
                || (value.isString() && value.asString().isBlank())
                || (value.isArray() && value.isEmpty());
    }

    static Optional<JsonNode> choice(Setting setting, JsonNode value) {
        return text(value)
                .map(text -> text.strip().toLowerCase(Locale.ROOT))
                .filter(setting.values()::contains)
                .map(NODES::stringNode);
    }

    static Optional<JsonNode> typed(Setting setting, JsonNode value) {
        return switch (setting.type()) {
            case FLAG ->
                text(value)
                        .map(String::strip)
                        .map(BooleanUtils::toBooleanObject)
                        .map(NODES::booleanNode);
            case NUMBER -> number(value).map(NODES::numberNode);
            case COUNT -> number(value).filter(number -> number >= 0).map(NODES::numberNode);
            case TEXT ->
                text(value)
                        .map(text -> Masking.isSecret(setting.name()) ? text : text.strip())
                        .map(NODES::stringNode);
            case TEXTS -> texts(value);
            case DURATION ->
                number(value)
                        .or(() -> text(value).flatMap(Durations::parse).map(Duration::toNanos))
                        .filter(nanos -> nanos == 0 || nanos >= SECOND)
                        .map(NODES::numberNode);
            case ANY -> Optional.of(value);
        };
    }

    private static Optional<String> text(JsonNode value) {
        return value.isString() || value.isIntegralNumber() || value.isBoolean()
                ? Optional.of(value.asString())
                : Optional.empty();
    }

    private static Optional<Long> number(JsonNode value) {
        if (value.isFloatingPointNumber()) {
            // A larger one, such as a TSO, has been rounded on its way here.
            double number = value.asDouble();
            return number == Math.rint(number) && Math.abs(number) < EXACT_DOUBLES
                    ? Optional.of((long) number)
                    : Optional.empty();
        }
        return text(value).flatMap(Parameters::wholeNumber);
    }

    private static Optional<JsonNode> texts(JsonNode value) {
        if (!value.isArray() || !value.valueStream().allMatch(JsonNode::isString)) {
            return Optional.empty();
        }
        ArrayNode texts = NODES.arrayNode();
        value.forEach(texts::add);
        return Optional.of(texts);
    }
}
