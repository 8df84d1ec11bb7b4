package dev.millrace.codec.debezium;

import java.util.ArrayList;
import java.util.List;

/**
 * What either converter writes in front of a struct's field.
 *
 * @param json the field's name, with the punctuation around it
 * @param nullFirst whether null is the first branch of an optional field's Avro union
 */
@SuppressWarnings("ArrayRecordComponent") // Slots are never compared.
record Slot(byte[] json, boolean optional, boolean nullFirst) {

    /** In the order of the fields. */
    static List<Slot> ofFields(ConnectSchema struct) {
        var out = new JsonOutput();
        var slots = new ArrayList<Slot>();
        for (ConnectSchema.Field field : struct.fields()) {
            out.raw(slots.isEmpty() ? "{" : ",").text(field.name());
            ConnectSchema schema = field.schema();
            slots.add(new Slot(
                    out.raw(":").take(), schema.optional(), schema.defaultJson().isEmpty()));
        }
        return List.copyOf(slots);
    }
}
