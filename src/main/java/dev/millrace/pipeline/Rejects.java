package dev.millrace.pipeline;

import dev.millrace.change.Change;
import dev.millrace.change.FeedException;
import reactor.core.publisher.Mono;

/** What becomes of a change that the sink can never apply, whatever the state of its server. */
public interface Rejects {

    /** The feed fails at the change. */
    Rejects FAIL = (change, why) -> Mono.error(why.at(change.culprit()));

    /**
     * Completes once the change is durable among the feed's dead letters, and the sink may go on without it. Otherwise
     * it gives the failure that the sink must end with.
     */
    Mono<Void> reject(Change change, FeedException why);
}
