package dev.millrace.sink.sql;

import dev.millrace.change.DataType;
import dev.millrace.sink.sql.TargetColumn.Trait;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonFactory;

/** Tells whether a JSON column keeps all that a document says. Spacing and the order of keys do not count. */
final class JsonFit {

    private static final JsonFactory AS_TEXT = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_PROPERTY_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .build();
    private static final JsonFactory PARSED = AS_TEXT.rebuild()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .build();

    private JsonFit() {}

    /** As {@link Fit#objection}. */
    static @Nullable String objection(String document, TargetColumn column) {
        boolean parsed = column.has(Trait.PARSED_JSON);
        try (JsonParser parser = (parsed ? PARSED : AS_TEXT).createParser(ObjectReadContext.empty(), document)) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token.isNumeric() && column.has(Trait.BINARY_JSON_NUMBERS) && !survives(parser.getDecimalValue())) {
                    return "holds a number that would be rounded";
                }
            }
            return document.isBlank() ? "is not JSON" : null;
        } catch (JacksonException | NumberFormatException e) {
            return parsed ? "is not JSON, or has a key twice" : "is not JSON";
        }
    }

    private static boolean survives(BigDecimal number) {
        boolean integer = number.scale() == 0
                && number.unscaledValue().bitLength() <= (number.signum() < 0 ? Long.SIZE - 1 : Long.SIZE);
        return integer || Fit.survives(number, DataType.DOUBLE);
    }
}
