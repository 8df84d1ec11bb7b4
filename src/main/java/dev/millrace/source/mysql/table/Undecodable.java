package dev.millrace.source.mysql.table;

import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;

/** The failures of decoding. None quotes a value, as rows may be confidential. */
final class Undecodable {

    static final String SKIP_OR_EXCLUDE =
            "Resume with skip to drop this event, or exclude the table with filter.rules.";

    private Undecodable() {}

    /** Bytes that no server should have written. {@code what} completes "The event is malformed: ...". */
    static FeedException malformed(String what) {
        return because("The event is malformed: " + what + ".", "Check the log with mysqlbinlog. " + SKIP_OR_EXCLUDE);
    }

    static FeedException because(String message, String remedy) {
        return FeedException.fatal(ErrorCode.UNDECODABLE_EVENT, message, remedy);
    }

    /** Says where in the data a failure lies. One of the connection is left as it is. */
    static FeedException in(String place, FeedException failure) {
        if (failure.isRetriable()) {
            return failure;
        }
        return FeedException.fatal(
                        failure.code(), "Cannot read %s. %s".formatted(place, failure.message()), failure.remedy())
                .causedBy(failure);
    }

    /** An event written while {@code variable} was not FULL. */
    static FeedException notFull(String variable, String message) {
        return FeedException.fatal(
                ErrorCode.MYSQL_CONFIG,
                "%s It was written while %s was not FULL.".formatted(message, variable),
                ("Run SET GLOBAL %1$s = 'FULL' and keep it in the server's configuration (on a managed server, set"
                                + " %1$s to FULL in the parameter group), and reconnect the writers. What is already in"
                                + " the log cannot be read: resume with skip to drop this event, or with"
                                + " overwrite_position to pass them all.")
                        .formatted(variable));
    }
}
