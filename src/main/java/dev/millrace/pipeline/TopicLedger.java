package dev.millrace.pipeline;

import dev.millrace.change.TableName;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** The topics that a feed has used, kept in the store so that a key stays in its partition across restarts. */
public interface TopicLedger {

    Mono<List<Entry>> load();

    /** Adds or replaces entries. A sink waits for this before it sends to a topic for the first time. */
    Mono<Void> remember(Collection<Entry> entries);

    /**
     * A topic as the feed first saw it. After a resume with {@code adopt_partitions}, or a change of the sink's hosts,
     * the id is empty and the count is 0, and the sink takes what it finds.
     *
     * @param topicId also empty while the brokers have no topic ids
     * @param table one that is routed to the topic, by which a later run tells whether the topic is still the feed's;
     *     null for a topic that was first used as the default one
     */
    record Entry(
            String topic,
            String topicId,
            int partitions,
            @Nullable TableName table) {}
}
