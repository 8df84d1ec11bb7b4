package dev.millrace.pipeline;

import dev.millrace.change.Batch;
import dev.millrace.change.Checkpoint;
import dev.millrace.change.FeedException;
import java.util.List;
import java.util.Optional;
import reactor.core.publisher.Mono;

/** An open sink. It serves one run of a feed, and after any failure is closed and replaced. No method blocks. */
public interface Sink {

    /** The checkpoint that the sink committed together with its rows, if it keeps one. Reading waits for this. */
    default Mono<Checkpoint> kept() {
        return Mono.empty();
    }

    /**
     * Takes the next batch, and completes once all of it is durable. Calls are made and subscribed to in order, one at
     * a time, without waiting for earlier results, which may come in any order. Order must hold per table.
     */
    Mono<Void> write(Batch batch);

    /** Fails with a fault that belongs to no write, such as a refused login. It never completes. */
    default Mono<Void> fault() {
        return Mono.never();
    }

    /**
     * What keeps the sink from doing its work right now, as a retriable failure; empty if nothing does. The status tick
     * reads it, and shows it once the feed has stalled or the same obstacle has stood for as long as a stall takes.
     * One whose {@link FeedException#age} is that long already is shown at once.
     */
    default Optional<FeedException> holdup() {
        return Optional.empty();
    }

    /** The feed has reached its target. Completes once readers have been told of the last stored checkpoint. */
    default Mono<Void> finish() {
        return Mono.empty();
    }

    default List<TopicStatus> topics() {
        return List.of();
    }

    /** Refuses later writes, gives up those in flight, and frees everything within a few seconds, whatever the server does. */
    Mono<Void> close();
}
