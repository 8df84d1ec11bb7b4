package dev.millrace.sink.sql;

import dev.millrace.change.Change;
import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;

/** The target can never take one of the changes being written. It is thrown often, so it has no stack trace. */
final class Refusal extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private final String remedy;

    /** {@code reason} is a sentence without its full stop. */
    Refusal(String reason, String remedy) {
        super(reason, null, false, false);
        this.remedy = remedy;
    }

    FeedException toFailure(Change change) {
        return FeedException.fatal(
                ErrorCode.ROW_REFUSED,
                "The target cannot take a row of %s: %s.".formatted(change.tableName(), getMessage()),
                remedy + " To go on without the row, resume with skip.");
    }
}
