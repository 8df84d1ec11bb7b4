package dev.millrace.source.mysql.transaction;

import dev.millrace.change.Culprit;
import dev.millrace.change.Mark;
import dev.millrace.change.Position;
import dev.millrace.change.Tso;
import dev.millrace.pipeline.SourceContext;
import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * Keeps a log time that lies far in the future from the feed's clock, which could never come back. The server's clock
 * decides only whether the feed stops. A TSO still depends on the log, the checkpoint and the stored skips alone.
 */
public record LogTimes(SourceContext context, LongSupplier serverClockMillis) {

    public static final long MAX_LEAD_MILLIS = Duration.ofHours(1).toMillis();

    // No event or row of a transaction has this ordinal.
    private static final long THE_TIME = Long.MAX_VALUE;

    /** The time to use for the transaction at {@code start}, which follows the TSO {@code previous}. */
    long believed(long logTimeMillis, long previous, Position start) {
        if (logTimeMillis - Tso.millis(previous) <= MAX_LEAD_MILLIS) {
            return logTimeMillis;
        }
        var mark = new Mark(previous + 1, THE_TIME);
        if (context.skips(mark)) {
            return Tso.millis(previous);
        }
        long clock = serverClockMillis.getAsLong();
        if (logTimeMillis - clock > MAX_LEAD_MILLIS) {
            throw Faults.futureTime(logTimeMillis, clock).at(new Culprit(start.text(), null, null, mark));
        }
        return logTimeMillis;
    }
}
