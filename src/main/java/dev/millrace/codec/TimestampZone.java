package dev.millrace.codec;

import dev.millrace.config.Parameters;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;

/** The zone in which records spell TIMESTAMP values, which rows hold in UTC. The fraction is never touched. */
public record TimestampZone(ZoneId zone) {
    public static final TimestampZone UTC = new TimestampZone(ZoneOffset.UTC);

    private static final DateTimeFormatter SECONDS = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);
    private static final int SECONDS_LENGTH = 19;
    private static final String ZERO = "0000-00-00";

    /** Reads {@code time-zone}. */
    public static TimestampZone read(Parameters parameters) {
        return parameters
                .parsed("time-zone", "a zone such as UTC, Europe/Oslo or +05:45", TimestampZone::parse)
                .orElse(UTC);
    }

    public boolean isUtc() {
        return zone.equals(ZoneOffset.UTC);
    }

    public String fromUtc(String text) {
        if (text.startsWith(ZERO)) {
            return text;
        }
        return SECONDS.format(seconds(text).atOffset(ZoneOffset.UTC).atZoneSameInstant(zone))
                + text.substring(SECONDS_LENGTH);
    }

    /** Where clocks are set back a text names two instants, and {@code later} chooses. */
    public String toUtc(String text, boolean later) {
        if (isUtc() || text.startsWith(ZERO)) {
            return text;
        }
        var earlier = seconds(text).atZone(zone);
        var instant = later ? earlier.withLaterOffsetAtOverlap() : earlier;
        return SECONDS.format(instant.withZoneSameInstant(ZoneOffset.UTC)) + text.substring(SECONDS_LENGTH);
    }

    private static LocalDateTime seconds(String text) {
        return LocalDateTime.parse(StringUtils.left(text, SECONDS_LENGTH), SECONDS);
    }

    private static Optional<TimestampZone> parse(String typed) {
        // TiCDC's documentation puts the name in quotes.
        String name = StringUtils.strip(typed, "\"'");
        String id = ZoneId.getAvailableZoneIds().stream()
                .filter(name::equalsIgnoreCase)
                .findFirst()
                .orElse(name);
        try {
            return Optional.of(new TimestampZone(ZoneId.of(id).normalized()));
        } catch (DateTimeException e) {
            return Optional.empty();
        }
    }
}
