package dev.millrace.pipeline;

import dev.millrace.change.FeedException;
import dev.millrace.change.Table;
import dev.millrace.change.TableName;
import dev.millrace.config.FeedConfig;
import dev.millrace.config.Problem;
import java.util.List;
import java.util.Map;
import java.util.Set;
import reactor.core.publisher.Mono;

/** One kind of sink, found by URI scheme. No method blocks its caller: see {@link FeedThreads}. */
public interface SinkConnector {

    Set<String> schemes();

    /**
     * Checks the URI, the server, and that the source's tables can be written. It changes nothing.
     *
     * @param tables they arrive once the source is inspected, which runs meanwhile; an empty list if that fails
     */
    Mono<Inspection> inspect(FeedConfig config, Mono<List<Table>> tables);

    /** Returns at once. The sink connects by itself, and holds what it is given until it has. */
    Sink open(SinkContext context);

    /** Completes when there is a sign that a retriable failure is over, which cuts the feed's back-off short. */
    default Mono<Void> recovery(FeedConfig config, FeedException failure) {
        return Mono.never();
    }

    /**
     * What a check of the sink found.
     *
     * @param problems every failed precondition
     * @param destinations where each table's rows would go, such as a topic
     */
    record Inspection(List<Problem> problems, List<String> warnings, Map<TableName, String> destinations) {}
}
