package dev.millrace.codec.debezium;

import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Connect's types. In lower case, these are the JSON converter's names. A map's keys are strings. */
enum ConnectType {
    INT8,
    INT16,
    INT32,
    INT64,
    FLOAT,
    DOUBLE,
    BOOLEAN,
    STRING,
    BYTES,
    ARRAY,
    MAP,
    STRUCT;

    String text() {
        return name().toLowerCase(Locale.ROOT);
    }

    ConnectSchema required() {
        return new ConnectSchema(this, false, "", 0, "", Map.of(), List.of(), "");
    }

    ConnectSchema optional() {
        return required().asOptional(true);
    }

    ConnectSchema of(ConnectSchema element) {
        return required().withFields(List.of(element.field("")));
    }
}
