package dev.millrace.codec;

import dev.millrace.change.FeedException;
import java.util.Optional;
import reactor.core.publisher.Mono;

/** Reads records of one format, whether Millrace, TiCDC or Debezium wrote them. No method blocks. */
public interface Decoder extends AutoCloseable {

    /**
     * Completes at once unless a schema must be fetched; a registry's outage is waited out. It fails only with a fatal
     * {@link FeedException}, which names the record's origin.
     */
    Mono<Decoded> decode(Origin origin, Message message);

    /** What keeps {@link #decode} from completing right now, as a retriable failure. */
    default Optional<FeedException> holdup() {
        return Optional.empty();
    }

    @Override
    default void close() {}
}
