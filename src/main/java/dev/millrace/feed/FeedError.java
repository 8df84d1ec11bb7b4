package dev.millrace.feed;

import dev.millrace.change.Culprit;
import dev.millrace.change.FeedException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A failure as it is stored and shown. */
public record FeedError(
        Instant time,
        String code,
        String message,
        String remedy,
        @Nullable Culprit culprit) {

    static FeedError of(FeedException failure, Instant time) {
        return new FeedError(
                time,
                failure.code().text(),
                failure.message(),
                failure.remedy(),
                failure.culprit().orElse(null));
    }
}
