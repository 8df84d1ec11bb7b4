package dev.millrace.source.mysql.wire;

import com.github.shyiko.mysql.binlog.network.protocol.command.Command;
import com.github.shyiko.mysql.binlog.network.protocol.command.DumpBinaryLogCommand;
import com.github.shyiko.mysql.binlog.network.protocol.command.DumpBinaryLogGtidCommand;
import dev.millrace.source.mysql.position.Cursor;
import dev.millrace.source.mysql.position.DomainPositions;
import dev.millrace.source.mysql.position.FileOffset;
import dev.millrace.source.mysql.position.GtidSet;
import dev.millrace.source.mysql.wire.EventStream.Checksums;
import java.io.IOException;
import java.time.Duration;

/** Asks a server for its binlog. */
public final class Dump {

    private static final Duration HEARTBEAT = Duration.ofMillis(300);
    // The server's maximum. It would otherwise drop a reader that waits a minute for its sink.
    private static final Duration WRITE_TIMEOUT = Duration.ofDays(365);
    // A reader with this id is told when the log ends, and displaces no other reader.
    private static final long ONLOOKER = 0;

    private Dump() {}

    /** Follows the log for ever, with heartbeats while nothing is written. */
    public static EventStream follow(
            Session session, Cursor from, long serverId, Checksums checksums, ReadListener listener)
            throws IOException {
        return new EventStream(session.stream(request(session, from, serverId), listener), checksums);
    }

    /** Reads up to the present end of the log. An event with a wrong checksum shows it as a defect. */
    public static EventStream scan(Session session, Cursor from) throws IOException {
        return follow(session, from, ONLOOKER, Checksums.ENFORCE, ReadListener.NONE);
    }

    private static Command request(Session session, Cursor from, long serverId) throws IOException {
        // Capability 4 is a MariaDB replica that knows GTID events. MySQL has two names for its variables.
        session.query("SET SESSION net_write_timeout = " + WRITE_TIMEOUT.toSeconds()
                + ", @master_heartbeat_period = " + HEARTBEAT.toNanos()
                + ", @source_heartbeat_period = " + HEARTBEAT.toNanos()
                + ", @master_binlog_checksum = 'CRC32', @source_binlog_checksum = 'CRC32'"
                + ", @mariadb_slave_capability = 4");
        if (from instanceof FileOffset at) {
            // With MariaDB's annotations the events' sizes add up to their offsets.
            return new DumpBinaryLogCommand(serverId, at.file(), at.offset(), session.isMariaDb());
        }
        if (from instanceof DomainPositions domains) {
            // Unless it is strict, a server whose log lacks the GTID goes on from the next one that it has.
            session.query("SET @slave_gtid_strict_mode = 1, @slave_connect_state = '" + domains + "'");
            return new DumpBinaryLogCommand(serverId, "", FileOffset.FIRST_EVENT);
        }
        var set = new com.github.shyiko.mysql.binlog.GtidSet(((GtidSet) from).toString());
        return new DumpBinaryLogGtidCommand(serverId, "", FileOffset.FIRST_EVENT, set);
    }
}
