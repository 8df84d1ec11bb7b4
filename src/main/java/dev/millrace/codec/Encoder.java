package dev.millrace.codec;

import dev.millrace.change.FeedException;
import dev.millrace.change.SchemaChange;
import dev.millrace.change.Table;
import java.util.Optional;
import reactor.core.publisher.Mono;

/** Writes one run of a feed in one format. Any thread may call it, and no method blocks. */
public interface Encoder extends AutoCloseable {

    /**
     * Does the work that is needed once per table version. A registry's outage is waited out, so this fails only with
     * a fatal {@link FeedException}. Any number of calls may be outstanding; they may complete on an event loop.
     */
    Mono<RowEncoder> prepare(Table table, String topic);

    /** Empty if the format carries no DDL. */
    Optional<Message> ddl(SchemaChange change);

    /** Empty if the format carries no watermarks. */
    Optional<Message> watermark(long ts);

    /** What keeps {@link #prepare} from completing right now, as a retriable failure. */
    default Optional<FeedException> holdup() {
        return Optional.empty();
    }

    @Override
    default void close() {}
}
