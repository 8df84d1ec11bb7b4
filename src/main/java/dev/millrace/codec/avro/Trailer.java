package dev.millrace.codec.avro;

import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.Schema;

/** The fields that may follow the columns in a value, in their order. */
enum Trailer {
    BEFORE("_ticdc_before", Schema.Type.UNION),
    OPERATION("_tidb_op", Schema.Type.STRING),
    COMMIT_TS("_tidb_commit_ts", Schema.Type.LONG),
    COMMIT_MILLIS("_tidb_commit_physical_time", Schema.Type.LONG),
    CHECKSUM("_tidb_row_level_checksum", Schema.Type.STRING),
    CORRUPTED("_tidb_corrupted", Schema.Type.BOOLEAN),
    CHECKSUM_VERSION("_tidb_checksum_version", Schema.Type.INT);

    private final String fieldName;
    private final Schema.Type type;

    Trailer(String fieldName, Schema.Type type) {
        this.fieldName = fieldName;
        this.type = type;
    }

    static Optional<Trailer> of(Schema.Field field) {
        return Stream.of(values())
                .filter(trailer -> trailer.fieldName.equals(field.name())
                        && trailer.type == field.schema().getType())
                .findFirst();
    }

    static Set<String> fieldNames() {
        return Stream.of(values()).map(trailer -> trailer.fieldName).collect(Collectors.toSet());
    }

    Schema.Field field(Supplier<Schema> oldRow) {
        return switch (type) {
            case UNION ->
                new Schema.Field(
                        fieldName,
                        Schema.createUnion(Schema.create(Schema.Type.NULL), oldRow.get()),
                        null,
                        Schema.Field.NULL_DEFAULT_VALUE);
            case STRING -> withDefault("");
            case BOOLEAN -> withDefault(false);
            default -> withDefault(0);
        };
    }

    private Schema.Field withDefault(Object value) {
        return new Schema.Field(fieldName, Schema.create(type), null, value);
    }
}
