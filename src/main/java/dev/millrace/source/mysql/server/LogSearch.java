package dev.millrace.source.mysql.server;

import com.github.shyiko.mysql.binlog.network.ServerException;
import dev.millrace.source.mysql.position.Cursor;
import dev.millrace.source.mysql.position.DomainPositions;
import dev.millrace.source.mysql.position.FileOffset;
import dev.millrace.source.mysql.position.Gtid;
import dev.millrace.source.mysql.position.GtidSet;
import dev.millrace.source.mysql.wire.Connections;
import dev.millrace.source.mysql.wire.Dump;
import dev.millrace.source.mysql.wire.Event;
import dev.millrace.source.mysql.wire.EventStream;
import dev.millrace.source.mysql.wire.EventType;
import dev.millrace.source.mysql.wire.Opening;
import dev.millrace.source.mysql.wire.Session;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketException;
import java.util.OptionalLong;
import java.util.function.LongPredicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks things up in the binlog. Each look takes a connection of its own, and disturbs no reader. */
public record LogSearch(Connections connections) {

    private static final Logger log = LoggerFactory.getLogger(LogSearch.class);

    /** The head of a file: when it was made, and its place in the same terms as some other position. */
    public record Head(long createdMillis, Cursor position) {}

    /** Where a scan stopped: before a transaction with this log time, or without one at the end of the log. */
    record Scanned(Cursor position, OptionalLong logTimeMillis) {}

    public Head head(FileOffset file, Cursor like) throws IOException {
        var start = new FileOffset(file.server(), file.file(), FileOffset.FIRST_EVENT);
        try (Session session = connections.session()) {
            // What a server got from a backup is in no file's list, and yet lies before them all.
            String restored = like instanceof GtidSet ? session.value("SELECT @@global.gtid_purged") : "";
            EventStream events = Dump.scan(session, start);
            long created = 0;
            for (Event event = events.next(); event != null; event = events.next()) {
                if (event.type() == EventType.FORMAT_DESCRIPTION) {
                    created = event.seconds() * 1000;
                } else if (event.type() == EventType.PREVIOUS_GTIDS) {
                    Cursor set = PreviousGtids.ofMysql(event).union(GtidSet.parse(restored));
                    return new Head(created, like instanceof GtidSet ? set : start);
                } else if (event.type() == EventType.MARIADB_GTID_LIST) {
                    Cursor domains = DomainPositions.of(PreviousGtids.ofMariaDb(event));
                    return new Head(created, like instanceof DomainPositions ? domains : start);
                }
            }
            throw new SocketException("The server ended the binlog at the head of " + file.file());
        }
    }

    /** The first transaction from a position on whose log time passes the test, or else the end of the log. */
    Scanned scan(Cursor from, LongPredicate logTime) throws IOException {
        try (Session session = connections.session();
                EventStream events = Dump.scan(session, from)) {
            Cursor position = from;
            for (Event event = events.next(); event != null; event = events.next()) {
                Gtid gtid = Gtid.NONE;
                if (EventType.opensTransaction(event.type())) {
                    Opening opening = Opening.of(event);
                    if (logTime.test(opening.logTimeMillis())) {
                        return new Scanned(position, OptionalLong.of(opening.logTimeMillis()));
                    }
                    gtid = opening.gtid();
                }
                position = position.after(gtid, events.file(), events.offset());
            }
            return new Scanned(position, OptionalLong.empty());
        }
    }

    /** The last place, at or before this one, that is not inside a transaction or an event. It reads the file. */
    FileOffset boundaryAtOrBefore(FileOffset place) throws IOException {
        var boundary = new FileOffset(place.server(), place.file(), FileOffset.FIRST_EVENT);
        try (Session session = connections.session();
                EventStream events = Dump.scan(session, boundary)) {
            long start = boundary.offset();
            while (start <= place.offset()) {
                Event event = events.next();
                if (event == null || standsBetweenTransactions(event)) {
                    boundary = new FileOffset(place.server(), place.file(), start);
                }
                if (event == null || !events.file().equals(place.file())) {
                    break;
                }
                start = events.offset();
            }
            return boundary;
        }
    }

    /** A quick test that reads one event. Where it says no, {@link #boundaryAtOrBefore} has the last word. */
    boolean isBoundary(FileOffset place) throws IOException {
        try (Session session = connections.session();
                EventStream events = Dump.scan(session, place)) {
            Event event = events.next();
            while (event != null && (event.isArtificial() || event.type() == EventType.FORMAT_DESCRIPTION)) {
                event = events.next();
            }
            return event == null || (event.defect() == Event.Defect.NONE && standsBetweenTransactions(event));
        } catch (ServerException | EOFException e) {
            log.debug("The server finds no event at {}", place.text(), e);
            return false;
        }
    }

    private static boolean standsBetweenTransactions(Event next) {
        return EventType.opensTransaction(next.type()) || EventType.isHousekeeping(next.type());
    }
}
