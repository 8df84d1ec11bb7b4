package dev.millrace.codec.avro;

import dev.millrace.change.FeedException;
import dev.millrace.change.Operation;
import dev.millrace.change.Row;
import dev.millrace.change.RowChange;
import dev.millrace.change.Tso;
import dev.millrace.codec.Message;
import dev.millrace.codec.RowEncoder;
import java.io.IOException;
import java.util.List;
import org.apache.avro.io.BinaryEncoder;

/** Writes one table version's rows straight from their bytes. */
final class AvroRowEncoder implements RowEncoder {
    private final AvroFormat format;
    private final int[] keyColumns;
    private final Registered key;
    private final Registered value;
    private final AvroOutput output;
    private final RowChecksum checksum = new RowChecksum();

    record Registered(int id, AvroLayout layout) {}

    AvroRowEncoder(AvroFormat format, int[] keyColumns, Registered key, Registered value, AvroOutput output) {
        this.format = format;
        this.keyColumns = keyColumns;
        this.key = key;
        this.value = value;
        this.output = output;
    }

    @Override
    public Message encode(RowChange change) {
        try {
            byte[] keyBytes = output.frame(key.id(), out -> writeKey(change.row(), out));
            if (change.operation() == Operation.DELETE && !format.beforeValues()) {
                return new Message(
                        keyBytes,
                        format.watermarkMode()
                                ? ControlRecords.delete(change.commit().ts())
                                : null);
            }
            return new Message(keyBytes, output.frame(value.id(), out -> writeValue(change, out)));
        } catch (FeedException e) {
            throw e.at(change.culprit());
        }
    }

    private void writeKey(Row row, BinaryEncoder out) throws IOException {
        for (int index = 0; index < keyColumns.length; index++) {
            key.layout().fields().get(index).write(row, keyColumns[index], format.zone(), out);
        }
    }

    private void writeValue(RowChange change, BinaryEncoder out) throws IOException {
        writeRow(change.row(), out);
        for (Trailer trailer : value.layout().trailers()) {
            switch (trailer) {
                case BEFORE -> {
                    Row before = change.before();
                    out.writeIndex(before == null ? 0 : 1);
                    if (before != null) {
                        writeRow(before, out);
                    }
                }
                case OPERATION -> out.writeString(letter(change.operation()));
                case COMMIT_TS -> out.writeLong(change.commit().ts());
                case COMMIT_MILLIS -> out.writeLong(Tso.millis(change.commit().ts()));
                case CHECKSUM ->
                    out.writeString(Long.toString(checksum.of(value.layout().fields(), change.row())));
                case CORRUPTED -> out.writeBoolean(change.commit().corrupted());
                case CHECKSUM_VERSION -> out.writeInt(0);
            }
        }
    }

    private void writeRow(Row row, BinaryEncoder out) throws IOException {
        List<AvroField> fields = value.layout().fields();
        for (int position = 0; position < fields.size(); position++) {
            fields.get(position).write(row, position, format.zone(), out);
        }
    }

    private static String letter(Operation operation) {
        return switch (operation) {
            case INSERT -> "c";
            case UPDATE -> "u";
            case DELETE -> "d";
        };
    }
}
