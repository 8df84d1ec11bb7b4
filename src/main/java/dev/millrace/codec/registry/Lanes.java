package dev.millrace.codec.registry;

import java.util.List;
import java.util.stream.Stream;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Scheduler;

/**
 * Runs requests a few at a time. Those with the same key run in the order of their subscription, so that a subject's
 * versions are registered in order. A request keeps its lane while it retries, so an outage meets no storm.
 */
final class Lanes implements AutoCloseable {
    private final Scheduler worker;
    private final List<Sinks.Many<Mono<Void>>> queues;
    private final Sinks.Empty<Void> closed = Sinks.empty();
    private boolean started;

    /** {@code worker} is one thread, which alone feeds the queues. */
    Lanes(int count, Scheduler worker) {
        this.worker = worker;
        this.queues = Stream.generate(() -> Sinks.many().unicast().<Mono<Void>>onBackpressureBuffer())
                .limit(count)
                .toList();
    }

    /** After {@link #close} the result never signals. */
    <T> Mono<T> run(Object key, Mono<T> request) {
        return Mono.<T>create(result -> {
                    Sinks.Empty<Void> cancelled = Sinks.empty();
                    result.onCancel(cancelled::tryEmitEmpty);
                    Mono<Void> turn = request.doOnSuccess(result::success)
                            .doOnError(result::error)
                            .onErrorComplete()
                            .takeUntilOther(cancelled.asMono())
                            .then();
                    start();
                    queues.get(Math.floorMod(key.hashCode(), queues.size())).tryEmitNext(turn);
                })
                .subscribeOn(worker);
    }

    @Override
    public void close() {
        closed.tryEmitEmpty();
    }

    private void start() {
        if (!started) {
            started = true;
            queues.forEach(queue -> queue.asFlux()
                    .concatMap(turn -> turn)
                    .takeUntilOther(closed.asMono())
                    .subscribe());
        }
    }
}
