package dev.millrace.codec.avro;

import static java.util.Objects.requireNonNullElse;

import dev.millrace.change.Column;
import dev.millrace.change.Row;
import dev.millrace.change.RowBuilder;
import dev.millrace.change.TableName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.avro.Schema;
import org.apache.commons.lang3.StringUtils;

/**
 * What a key or value schema says about its records. Writing goes by it as reading does, so the bytes cannot stray from
 * the schema that was registered.
 */
record AvroLayout(TableName name, List<AvroField> fields, List<Trailer> trailers) {

    /** Throws {@link IllegalArgumentException} for a schema that is not of TiCDC's form. */
    static AvroLayout of(Schema schema) {
        return of(schema, true);
    }

    List<Column> columns() {
        return fields.stream().map(AvroField::column).toList();
    }

    Row readRow(AvroInput in, UnaryOperator<String> toUtc) throws IOException {
        var row = new RowBuilder();
        for (AvroField field : fields) {
            field.read(in, toUtc, row);
        }
        return row.build();
    }

    private static AvroLayout of(Schema schema, boolean outermost) {
        var fields = new ArrayList<AvroField>();
        var trailers = new ArrayList<Trailer>();
        for (Schema.Field field : schema.getFields()) {
            Optional<AvroField> column = AvroField.of(field);
            if (column.isPresent() && trailers.isEmpty()) {
                fields.add(column.get());
                continue;
            }
            Trailer trailer = Trailer.of(field)
                    .filter(unused -> outermost)
                    .orElseThrow(() -> new IllegalArgumentException(
                            "The field '%s' of %s has no tidb_type.".formatted(field.name(), schema.getFullName())));
            trailers.add(trailer);
            if (trailer == Trailer.BEFORE
                    && !of(field.schema().getTypes().get(1), false).fields().equals(fields)) {
                throw new IllegalArgumentException(
                        "The old row of %s has other columns.".formatted(schema.getFullName()));
            }
        }
        var name = new TableName(
                requireNonNullElse(
                        schema.getProp(AvroSchemas.REAL_SCHEMA),
                        StringUtils.substringAfterLast("." + schema.getNamespace(), ".")),
                requireNonNullElse(schema.getProp(AvroSchemas.REAL_NAME), schema.getName()));
        return new AvroLayout(name, List.copyOf(fields), List.copyOf(trailers));
    }
}
