package dev.millrace.api;

import dev.millrace.change.Tso;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;

/** TiCDC's time strings. They name no zone, and here they are always in UTC. */
final class Times {

    private static final DateTimeFormatter FORMAT =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS").withZone(ZoneOffset.UTC);

    private Times() {}

    static String of(Instant time) {
        return FORMAT.format(time);
    }

    static String ofTso(long tso) {
        return of(Instant.ofEpochMilli(Tso.millis(tso)));
    }
}
