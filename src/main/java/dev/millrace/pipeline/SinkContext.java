package dev.millrace.pipeline;

import dev.millrace.change.Checkpoint;
import dev.millrace.config.FeedConfig;
import reactor.core.publisher.Flux;

/**
 * What a feed gives its sink for one run.
 *
 * @param stored the latest stored checkpoint, and then each new one; a watermark may carry no later time
 */
public record SinkContext(FeedConfig config, ByteBudget budget, Flux<Checkpoint> stored, TopicLedger topics) {}
