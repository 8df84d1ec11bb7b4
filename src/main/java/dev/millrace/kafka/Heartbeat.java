package dev.millrace.kafka;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.ObjectUtils;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/** Asks one broker of a cluster whether it is there. There is never more than one such request under way. */
final class Heartbeat {

    /** After a miss the next beat comes sooner, as another broker may answer it, and feeds wait for that. */
    private static final Duration AFTER_MISS = Duration.ofSeconds(1);

    private Heartbeat() {}

    /** The outcome of each beat, without end. The first is sent at once. */
    static Flux<Pulse> of(String cluster, ClusterAdmin admin, Duration interval, Scheduler timers) {
        return beat(cluster, admin, new Pulse(List.of(), null, null), timers)
                .expand(last -> Mono.delay(
                                last.isReachable() ? interval : ObjectUtils.min(interval, AFTER_MISS), timers)
                        .then(beat(cluster, admin, last, timers)));
    }

    private static Mono<Pulse> beat(String cluster, ClusterAdmin admin, Pulse last, Scheduler timers) {
        return Mono.defer(admin::brokers)
                .map(brokers -> new Pulse(brokers, now(timers), null))
                .onErrorResume(error -> Mono.just(new Pulse(
                        last.brokers(),
                        last.lastAnswer(),
                        KafkaFailures.ofCluster(cluster, error).standingFor(silence(last, timers)))));
    }

    private static Duration silence(Pulse last, Scheduler timers) {
        return last.lastAnswer() == null ? Duration.ZERO : Duration.between(last.lastAnswer(), now(timers));
    }

    private static Instant now(Scheduler timers) {
        return Instant.ofEpochMilli(timers.now(TimeUnit.MILLISECONDS));
    }
}
