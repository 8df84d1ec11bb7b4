package dev.millrace.pipeline;

import dev.millrace.change.Checkpoint;

/** Where a feed is asked to read from. Its source turns this into a checkpoint. */
public sealed interface StartPoint {

    /** The end of the log. */
    record Now() implements StartPoint {}

    /** A position as a user spells it. {@code field} names the request's field, for problems. */
    record AtPosition(String field, String text) implements StartPoint {}

    /** The first transaction in or after this TSO's second. */
    record AtTime(String field, long ts) implements StartPoint {}

    /** The checkpoint that the feed already has, to be checked and not moved. */
    record Kept(Checkpoint checkpoint) implements StartPoint {}
}
