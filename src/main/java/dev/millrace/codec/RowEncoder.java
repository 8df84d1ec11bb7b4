package dev.millrace.codec;

import dev.millrace.change.FeedException;
import dev.millrace.change.RowChange;
import java.util.Optional;

/**
 * Encodes the rows of one table version. The row encoders of one {@link Encoder} share a buffer, so only one thread at
 * a time may use them. A value that the format cannot hold is a fatal {@link FeedException} that names its row.
 */
public interface RowEncoder {

    Message encode(RowChange change);

    /** A stand-in for a row that is too large, with its handle key alone. Empty unless the feed asks for that. */
    default Optional<Message> encodeKeyOnly(RowChange change) {
        return Optional.empty();
    }
}
