package dev.millrace.source.mysql.transaction;

import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import dev.millrace.change.TableName;
import dev.millrace.source.mysql.wire.Event.Defect;
import dev.millrace.source.mysql.wire.EventType;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** What can be wrong with an event, in the user's words. */
final class Faults {

    private static final String SKIP = "Resume with skip to go on without it, and repair the affected rows downstream.";
    private static final String MOVE_ON =
            "Resume with an overwrite_position after this transaction, and repair the affected rows downstream.";
    private static final String USE_ANYWAY =
            "Check the source's disk. Set corruption_handle_level to warn to use the event as it is. Otherwise: ";

    private Faults() {}

    /** For an event that has a defect, or that is neither rows nor a statement. */
    static FeedException unreadable(int type, Defect defect) {
        return unreadable(type, defect, SKIP);
    }

    /** For an event without which its transaction's end or identity is unknown. */
    static FeedException unreadableFrame(int type, Defect defect) {
        return unreadable(type, defect, MOVE_ON);
    }

    static FeedException undecodable(RuntimeException cause) {
        return cause instanceof FeedException classified
                ? classified
                : undecodable("An event cannot be decoded: " + cause, SKIP).causedBy(cause);
    }

    static FeedException unmappedRows() {
        return undecodable("A rows event comes without the table map that describes it.", SKIP);
    }

    static FeedException statementFormat(@Nullable TableName table) {
        return FeedException.fatal(
                ErrorCode.MYSQL_CONFIG,
                "A write to %s was logged as a statement, so the log does not hold its rows."
                        .formatted(table == null ? "tables that cannot be told" : table),
                "Set binlog_format=ROW, and reconnect the sessions that began before or that set another format. "
                        + SKIP);
    }

    static FeedException unknownSavepoint(String name) {
        return undecodable(
                "A transaction rolls back to the savepoint '%s', which the log does not hold.".formatted(name),
                "Resume with skip to deliver the transaction as if it had not rolled back.");
    }

    static FeedException prepareNotInLog(String xid) {
        return FeedException.fatal(
                ErrorCode.LOG_PURGED,
                "The XA transaction %s commits here, but its rows were in a binlog file that is purged.".formatted(xid),
                SKIP);
    }

    static FeedException futureTime(long logTimeMillis, long clockMillis) {
        return undecodable(
                "A transaction is logged with the time %s, but the server's clock says %s."
                        .formatted(Instant.ofEpochMilli(logTimeMillis), Instant.ofEpochMilli(clockMillis)),
                "Look for a session that sets its timestamp, or for a wrong clock. Resume with skip to drop only that "
                        + "time: the transaction's rows are all delivered, with the TSO after the previous one.");
    }

    static FeedException outsideTransaction(int type) {
        return undecodable(
                "An event of type %d stands outside any transaction, so the position may lie inside one."
                        .formatted(type),
                "Resume with an overwrite_position at which a transaction starts.");
    }

    static FeedException unfinishedTransaction() {
        return undecodable("A transaction starts before the one before it has ended.", MOVE_ON);
    }

    private static FeedException unreadable(int type, Defect defect, String remedy) {
        return switch (defect) {
            case WRONG_CHECKSUM ->
                FeedException.fatal(
                        ErrorCode.CORRUPTED_DATA,
                        "An event of type %d fails its checksum.".formatted(type),
                        USE_ANYWAY + remedy);
            case TOO_LARGE ->
                undecodable(
                        "An event is larger than a quarter of this node's heap.",
                        "Restart the node with a larger heap (-Xmx) and resume the feed. Otherwise: " + remedy);
            case MALFORMED -> undecodable("An event of type %d is malformed.".formatted(type), remedy);
            case NONE ->
                type == EventType.INCIDENT
                        ? undecodable("The server logged an incident: it made changes that its log lacks.", remedy)
                        : undecodable(
                                "An event has the unknown type %d, and may hold changes.".formatted(type),
                                "Upgrade Millrace, or turn off the server's feature that writes it. Otherwise: "
                                        + remedy);
        };
    }

    private static FeedException undecodable(String message, String remedy) {
        return FeedException.fatal(ErrorCode.UNDECODABLE_EVENT, message, remedy);
    }
}
