package dev.millrace.config;

import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;

/**
 * One thing wrong with a request, or one failed precondition.
 *
 * @param field the request's field, such as {@code sink_uri} or {@code replica_config.filter.rules[2]}
 */
public record Problem(String field, ErrorCode code, String message, String remedy) {

    public static Problem of(String field, FeedException failure) {
        return new Problem(field, failure.code(), failure.message(), failure.remedy());
    }
}
