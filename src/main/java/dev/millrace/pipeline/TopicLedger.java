package dev.millrace.pipeline;

import java.util.Collection;
import java.util.List;
import reactor.core.publisher.Mono;

/** The topics that a feed has used, kept in the store so that a key stays in its partition across restarts. */
public interface TopicLedger {

    Mono<List<Entry>> load();

    /** Adds or replaces entries. A sink waits for this before it sends to a topic for the first time. */
    Mono<Void> remember(Collection<Entry> entries);

    /**
     * A topic as the feed first saw it. After a resume with {@code adopt_partitions}, or a change of the sink's hosts,
     * the id is empty and the count is 0, and the sink takes what it finds.
     */
    record Entry(String topic, String topicId, int partitions) {}
}
