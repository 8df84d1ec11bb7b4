package dev.millrace.sink.kafka;

import dev.millrace.kafka.ClusterAdmin;
import dev.millrace.kafka.ClusterLease;
import dev.millrace.kafka.Pulse;
import java.time.Duration;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;

/** All that a sink has of its cluster. */
record ClusterLink(
        ClusterAdmin admin,
        Supplier<Pulse> pulse,
        LeaderReservation reservation,
        RecordSender.Factory producers,
        Mono<Void> release) {

    static ClusterLink of(ClusterLease lease, SinkOptions options, Duration idleTimeout) {
        return new ClusterLink(
                lease.admin(),
                lease::pulse,
                new LeaderReservation(lease, idleTimeout),
                (batchBytes, listener) -> new ReactorSender(options, lease, batchBytes, listener),
                Mono.defer(lease::release));
    }
}
