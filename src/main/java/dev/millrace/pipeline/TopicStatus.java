package dev.millrace.pipeline;

import org.jspecify.annotations.Nullable;

/**
 * How far a sink has come with one of its topics.
 *
 * @param partitions the count that the feed uses, or 0 while that is unknown
 * @param attempts the requests made so far to create or find it
 */
public record TopicStatus(
        String name,
        State state,
        int partitions,
        int attempts,
        @Nullable String lastError) {

    /** Shown in lower case. */
    public enum State {
        CREATING,
        WAITING,
        READY
    }
}
