package dev.millrace.codec;

import static java.util.Objects.requireNonNullElse;

import dev.millrace.change.Culprit;
import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import org.apache.commons.lang3.StringUtils;

/** Where a record was read. */
public record Origin(String topic, int partition, long offset) {

    /** The failure to report when reading this record threw {@code error}. */
    public FeedException undecodable(Throwable error) {
        String message = "The record at %s cannot be decoded: %s"
                .formatted(this, StringUtils.abbreviate(requireNonNullElse(error.getMessage(), error.toString()), 500));
        FeedException failure = error instanceof FeedException known
                ? FeedException.fatal(known.code(), message, known.remedy())
                : FeedException.fatal(
                        ErrorCode.UNDECODABLE_EVENT,
                        message,
                        "Check that protocol and its options match the topic's writer, or skip the record.");
        return failure.causedBy(error).at(new Culprit(toString(), null, null, null));
    }

    @Override
    public String toString() {
        return "topic %s, partition %d, offset %d".formatted(topic, partition, offset);
    }
}
