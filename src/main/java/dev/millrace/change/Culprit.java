package dev.millrace.change;

import org.jspecify.annotations.Nullable;

/**
 * The place in the log that a failure is about.
 *
 * @param mark the row or event to drop if the operator resumes with {@code skip}; null where skipping cannot help
 */
public record Culprit(
        String position,
        @Nullable String table,
        @Nullable String key,
        @Nullable Mark mark) {}
