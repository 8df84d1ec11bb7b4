package dev.millrace.codec.avro;

import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import dev.millrace.change.Operation;
import dev.millrace.change.Row;
import dev.millrace.change.Table;
import dev.millrace.change.Tso;
import dev.millrace.codec.Decoded;
import dev.millrace.codec.TimestampZone;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** One reading of a framed value, with its checksum verified. */
final class AvroValueReader {
    private static final int MAX_AMBIGUOUS_TIMES = 8;

    private final TimestampZone zone;
    // Where clocks are set back a TIMESTAMP names two instants. Bit n takes the later one for the nth such value.
    private final int laterInstants;
    private int ambiguousTimes;

    private @Nullable Row before;
    private Operation operation = Operation.INSERT;
    private long commitTs;
    private String checksum = "";

    private AvroValueReader(TimestampZone zone, int laterInstants) {
        this.zone = zone;
        this.laterInstants = laterInstants;
    }

    /** The checksum is over UTC, so it also tells which instant an ambiguous TIMESTAMP means. */
    static Decoded read(Table table, AvroLayout layout, TimestampZone zone, byte[] value) throws IOException {
        for (int choice = 0; ; choice++) {
            var reader = new AvroValueReader(zone, choice);
            var in = new AvroInput(value);
            Row row = layout.readRow(in, reader::toUtc);
            reader.readTrailers(layout, in);
            if (reader.checksum.isEmpty()
                    || reader.checksum.equals(Long.toString(new RowChecksum().of(layout.fields(), row)))) {
                return reader.event(table, row);
            }
            if (choice + 1 >= 1 << reader.ambiguousTimes) {
                throw corrupted("The row of %s does not match its checksum.".formatted(table.name()));
            }
        }
    }

    private String toUtc(String text) {
        String earlier = zone.toUtc(text, false);
        String later = zone.toUtc(text, true);
        if (earlier.equals(later) || ambiguousTimes == MAX_AMBIGUOUS_TIMES) {
            return earlier;
        }
        return ((laterInstants >> ambiguousTimes++) & 1) == 0 ? earlier : later;
    }

    private void readTrailers(AvroLayout layout, AvroInput in) throws IOException {
        for (Trailer trailer : layout.trailers()) {
            switch (trailer) {
                case BEFORE -> before = in.branch() == 0 ? null : layout.readRow(in, text -> zone.toUtc(text, false));
                case OPERATION -> operation = operation(in.string());
                case COMMIT_TS -> commitTs = in.numbers().readLong();
                case COMMIT_MILLIS -> {
                    if (in.numbers().readLong() != Tso.millis(commitTs)) {
                        throw new IOException("Its two commit times disagree.");
                    }
                }
                case CHECKSUM -> checksum = in.string();
                case CORRUPTED -> {
                    if (in.numbers().readBoolean()) {
                        throw corrupted("Its writer marked the row as corrupted.");
                    }
                }
                case CHECKSUM_VERSION -> in.numbers().readInt();
            }
        }
        in.requireEnd();
    }

    private Decoded event(Table table, Row row) {
        return operation == Operation.DELETE
                ? new Decoded.RowEvent(table, operation, row, null, commitTs, false)
                : new Decoded.RowEvent(table, operation, before, row, commitTs, false);
    }

    private static Operation operation(String letter) throws IOException {
        return switch (letter) {
            case "c" -> Operation.INSERT;
            case "u" -> Operation.UPDATE;
            case "d" -> Operation.DELETE;
            default -> throw new IOException("_tidb_op is none of c, u and d.");
        };
    }

    private static FeedException corrupted(String message) {
        return FeedException.fatal(
                ErrorCode.CORRUPTED_DATA,
                message,
                "Check that time-zone is the writer's. If it is, compare the row with its source, and skip the record.");
    }
}
