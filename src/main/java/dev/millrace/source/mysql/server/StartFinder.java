package dev.millrace.source.mysql.server;

import dev.millrace.change.Checkpoint;
import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import dev.millrace.change.Tso;
import dev.millrace.pipeline.StartPoint;
import dev.millrace.source.mysql.position.BinlogPosition;
import dev.millrace.source.mysql.position.Cursor;
import dev.millrace.source.mysql.position.DomainPositions;
import dev.millrace.source.mysql.position.FileOffset;
import dev.millrace.source.mysql.position.GtidSet;
import dev.millrace.source.mysql.server.LogSearch.Head;
import dev.millrace.source.mysql.server.LogSearch.Scanned;
import dev.millrace.source.mysql.transaction.LogTimes;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Turns a start point into a checkpoint that the server's log can serve, or throws the reason why it cannot. */
public record StartFinder(Server server, LogSearch search) {

    // A time taken just now from another machine's clock is not yet the future.
    private static final long CLOCK_TOLERANCE_MILLIS = 1000;

    public Checkpoint find(StartPoint start) throws IOException {
        if (start instanceof StartPoint.AtPosition at) {
            return atPosition(parse(at.text()));
        }
        if (start instanceof StartPoint.AtTime at) {
            return atTime(at.ts());
        }
        if (start instanceof StartPoint.Kept kept) {
            Cursor position = BinlogPosition.of(kept.checkpoint().position()).delivered();
            server.requireHistoryOf(position);
            search.scan(position.resumable(), logTime -> true);
            return kept.checkpoint();
        }
        long clock = server.settledClockMillis();
        return checkpoint(server.end(), Tso.ofMillis(clock));
    }

    private Cursor parse(String text) throws IOException {
        String[] parts = text.split(":", 2);
        try {
            return switch (parts.length < 2 ? "" : parts[0].strip().toLowerCase(Locale.ROOT)) {
                case "gtid" ->
                    server.settings().isMariaDb() ? DomainPositions.parse(parts[1]) : GtidSet.parse(parts[1]);
                case "file" -> FileOffset.parse(server.settings().identity(), parts[1]);
                default -> throw new IllegalArgumentException("it begins with neither gtid: nor file:");
            };
        } catch (IllegalArgumentException e) {
            throw invalid(
                    "This is no position of this server: %s.".formatted(e.getMessage()),
                    "Write gtid:<set> or file:<name>:<offset>. The server's log now ends at %s."
                            .formatted(server.end().text()));
        }
    }

    private Checkpoint atPosition(Cursor position) throws IOException {
        server.requireHistoryOf(position);
        if (position instanceof FileOffset place) {
            requireBoundary(place);
        }
        long clock = server.settledClockMillis();
        Scanned next = search.scan(position.resumable(), logTime -> true);
        // Just below the next transaction's time, which then keeps it as its TSO, unless that time cannot be believed.
        long time = next.logTimeMillis().orElse(clock);
        return checkpoint(position, Tso.ofMillis(time - clock > LogTimes.MAX_LEAD_MILLIS ? clock : time) - 1);
    }

    private void requireBoundary(FileOffset place) throws IOException {
        List<FileOffset> files = server.files();
        Optional<FileOffset> end =
                files.stream().filter(file -> file.file().equals(place.file())).findAny();
        if (end.isEmpty()) {
            throw FeedException.fatal(
                    ErrorCode.LOG_PURGED,
                    "The server has no binlog file %s: it keeps %s to %s."
                            .formatted(
                                    place.file(),
                                    files.get(0).file(),
                                    files.get(files.size() - 1).file()),
                    "Start in one of those files. What a purged file held cannot be read.");
        }
        boolean plausible =
                place.offset() <= end.get().offset() && place.resumable().equals(place);
        FileOffset boundary = plausible && search.isBoundary(place) ? place : search.boundaryAtOrBefore(place);
        if (!boundary.equals(place)) {
            throw invalid(
                    "No transaction starts at %s.".formatted(place.text()),
                    "The nearest earlier position is %s.".formatted(boundary.text()));
        }
    }

    private Checkpoint atTime(long ts) throws IOException {
        long second = Tso.millis(ts) / 1000 * 1000;
        long now = server.clockMillis();
        if (Tso.millis(ts) > now + CLOCK_TOLERANCE_MILLIS) {
            throw invalid(
                    "The time %s is in the future: the server's clock says %s."
                            .formatted(Instant.ofEpochMilli(Tso.millis(ts)), Instant.ofEpochMilli(now)),
                    "Give a TSO (epoch milliseconds times 262144) that has passed, or none to start now.");
        }
        return checkpoint(
                search.scan(lastHeadBefore(second), logTime -> logTime >= second)
                        .position(),
                ts);
    }

    /** No transaction is written before its log time, so the files before this one hold none that is wanted. */
    private Cursor lastHeadBefore(long millis) throws IOException {
        Cursor like = server.end();
        List<FileOffset> files = server.files();
        Head found = search.head(files.get(0), like);
        boolean isFirstEver =
                files.get(0).file().endsWith(".000001") && !(found.position() instanceof GtidSet set && !set.isEmpty());
        if (found.createdMillis() >= millis && !isFirstEver) {
            throw FeedException.fatal(
                    ErrorCode.LOG_PURGED,
                    "The binlog of %s is purged: the oldest file, %s, was begun at %s."
                            .formatted(
                                    Instant.ofEpochMilli(millis),
                                    files.get(0).file(),
                                    Instant.ofEpochMilli(found.createdMillis())),
                    "Give a later time, or the position %s to read all that is kept."
                            .formatted(found.position().text()));
        }
        for (int low = 1, high = files.size() - 1; low <= high; ) {
            int middle = (low + high) >>> 1;
            Head head = search.head(files.get(middle), like);
            if (head.createdMillis() < millis) {
                found = head;
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        return found.position();
    }

    private static Checkpoint checkpoint(Cursor position, long ts) {
        return new Checkpoint(new BinlogPosition(position, null), ts);
    }

    private static FeedException invalid(String message, String remedy) {
        return FeedException.fatal(ErrorCode.INVALID_PARAMETER, message, remedy);
    }
}
