package dev.millrace.codec.debezium;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A schema in Kafka Connect's model, from which both converters derive their own. What is not set is empty or zero.
 *
 * @param parameters in the order in which they are written
 * @param fields a struct's fields, or the one field that describes an array's or a map's elements
 * @param defaultJson the default value as the JSON converter writes it
 */
record ConnectSchema(
        ConnectType type,
        boolean optional,
        String name,
        int version,
        String doc,
        Map<String, String> parameters,
        List<Field> fields,
        String defaultJson) {

    /** The parameter in which TiCDC's extension gives a column's SQL type. */
    static final String SQL_TYPE = "tidb_type";

    /** {@code column} is the real name, where {@code name} had to be changed for Avro. */
    record Field(String name, String column, ConnectSchema schema) {}

    static ConnectSchema struct(String name, int version, Field... fields) {
        return ConnectType.STRUCT.required().named(name, version).withFields(List.of(fields));
    }

    Field field(String fieldName) {
        return new Field(fieldName, fieldName, this);
    }

    ConnectSchema element() {
        return fields.get(0).schema();
    }

    List<String> fieldNames() {
        return fields.stream().map(Field::name).toList();
    }

    Optional<ConnectSchema> child(String fieldName) {
        return fields.stream()
                .filter(field -> field.name().equals(fieldName))
                .map(Field::schema)
                .findFirst();
    }

    /** Empty if it is not set. */
    String parameter(String key) {
        return parameters.getOrDefault(key, "");
    }

    ConnectSchema asOptional(boolean isOptional) {
        return new ConnectSchema(type, isOptional, name, version, doc, parameters, fields, defaultJson);
    }

    ConnectSchema named(String newName, int newVersion) {
        return new ConnectSchema(type, optional, newName, newVersion, doc, parameters, fields, defaultJson);
    }

    ConnectSchema withDoc(String text) {
        return new ConnectSchema(type, optional, name, version, text, parameters, fields, defaultJson);
    }

    ConnectSchema withParameter(String key, Object value) {
        var more = new LinkedHashMap<>(parameters);
        more.put(key, value.toString());
        return new ConnectSchema(type, optional, name, version, doc, more, fields, defaultJson);
    }

    ConnectSchema withFields(List<Field> newFields) {
        return new ConnectSchema(type, optional, name, version, doc, parameters, newFields, defaultJson);
    }

    ConnectSchema withDefault(String json) {
        return new ConnectSchema(type, optional, name, version, doc, parameters, fields, json);
    }
}
