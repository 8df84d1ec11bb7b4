package dev.millrace.codec.avro;

import dev.millrace.change.Column;
import dev.millrace.change.Row;
import dev.millrace.codec.Labels;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.zip.CRC32;

/** TiDB's row checksum: one CRC-32 over the columns in field order. For one thread only. */
final class RowChecksum {
    private final CRC32 crc = new CRC32();
    private final ByteBuffer word = ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);

    long of(List<AvroField> fields, Row row) {
        crc.reset();
        for (int position = 0; position < fields.size(); position++) {
            if (row.isPresent(position)) {
                add(fields.get(position).column(), row, position);
            }
        }
        return crc.getValue();
    }

    private void add(Column column, Row row, int position) {
        switch (column.type().kind()) {
            case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, YEAR, BIT -> add(row.integer(position), Long.BYTES);
            case ENUM, SET -> add(asConsumersSeeIt(column, row.integer(position)), Long.BYTES);
            case FLOAT -> add(bits(Float.parseFloat(row.text(position))), Long.BYTES);
            case DOUBLE -> add(bits(Double.parseDouble(row.text(position))), Long.BYTES);
            default -> {
                add(row.length(position), Integer.BYTES);
                crc.update(row.bytes(), row.start(position), row.length(position));
            }
        }
    }

    private void add(long value, int bytes) {
        crc.update(word.putLong(0, value).array(), 0, bytes);
    }

    // With an empty label two numbers have the same text, and a consumer can only recompute from the text.
    private static long asConsumersSeeIt(Column column, long number) {
        return column.type().labels().contains("") ? Labels.number(column, Labels.text(column, number)) : number;
    }

    private static long bits(double value) {
        return Double.isFinite(value) ? Double.doubleToLongBits(value) : 0;
    }
}
