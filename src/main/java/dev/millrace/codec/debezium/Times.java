package dev.millrace.codec.debezium;

import dev.millrace.change.Row;
import dev.millrace.change.RowBuilder;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.Arrays;

/** Converts between the canonical text of dates and times and Debezium's counts from 1970, both without a zone. */
final class Times {

    static final int MICRO_DIGITS = 6;
    static final int MILLI_DIGITS = 3;
    static final long MICROS_PER_MILLI = 1000;

    private static final long MICROS_PER_SECOND = 1_000_000;
    private static final long MICROS_PER_DAY = Duration.ofDays(1).toSeconds() * MICROS_PER_SECOND;
    private static final int DATE_LENGTH = "2031-04-05".length();
    private static final int MAX_YEAR = 9999;
    private static final int MAX_HOURS = 999;

    private Times() {}

    /** Whether the year, the month or the day is zero. */
    static boolean isZeroDate(Row row, int column) {
        byte[] text = row.bytes();
        int at = row.start(column);
        return digits(text, at, 4) == 0 || digits(text, at + 5, 2) == 0 || digits(text, at + 8, 2) == 0;
    }

    /** Throws {@link DateTimeException} for a day that the month lacks. */
    static long epochDay(Row row, int column) {
        byte[] text = row.bytes();
        int at = row.start(column);
        int year = digits(text, at, 4);
        // Debezium takes a year below 100 for an abbreviation.
        int century = year < 70 ? 2000 : year < 100 ? 1900 : 0;
        return LocalDate.of(century + year, digits(text, at + 5, 2), digits(text, at + 8, 2))
                .toEpochDay();
    }

    static long epochMicros(Row row, int column) {
        return epochDay(row, column) * MICROS_PER_DAY
                + micros(row.bytes(), row.start(column) + DATE_LENGTH + 1, row.end(column));
    }

    static long timeMicros(Row row, int column) {
        boolean negative = row.bytes()[row.start(column)] == '-';
        long micros = micros(row.bytes(), row.start(column) + (negative ? 1 : 0), row.end(column));
        return negative ? -micros : micros;
    }

    static byte[] zoned(Row row, int column) {
        byte[] text = Arrays.copyOfRange(row.bytes(), row.start(column), row.end(column) + 1);
        text[DATE_LENGTH] = 'T';
        text[text.length - 1] = 'Z';
        return text;
    }

    static void appendDate(long epochDay, RowBuilder row) {
        LocalDate date = LocalDate.ofEpochDay(epochDay);
        if (date.getYear() < 0 || date.getYear() > MAX_YEAR) {
            throw new DateTimeException("the year " + date.getYear() + " is out of range");
        }
        row.append(date.toString());
    }

    static void appendDateTime(long epochMicros, int scale, RowBuilder row) {
        appendDate(Math.floorDiv(epochMicros, MICROS_PER_DAY), row);
        appendTime(Math.floorMod(epochMicros, MICROS_PER_DAY), scale, row.appendByte(' '));
    }

    static void appendZoned(String text, RowBuilder row) {
        Instant instant = OffsetDateTime.parse(text).toInstant();
        long micros = Math.multiplyExact(instant.getEpochSecond(), MICROS_PER_SECOND) + instant.getNano() / 1000;
        appendDateTime(micros, MICRO_DIGITS, row);
    }

    /** {@code scale} is {@link #MILLI_DIGITS} or {@link #MICRO_DIGITS}. */
    static void appendTime(long micros, int scale, RowBuilder row) {
        long size = Math.absExact(micros);
        long seconds = size / MICROS_PER_SECOND;
        if (seconds / 3600 > MAX_HOURS) {
            throw new DateTimeException("the hours are out of range");
        }
        (micros < 0 ? row.appendByte('-') : row)
                .appendPadded(seconds / 3600, 2)
                .appendByte(':')
                .appendPadded(seconds / 60 % 60, 2)
                .appendByte(':')
                .appendPadded(seconds % 60, 2)
                .appendByte('.')
                .appendPadded(size % MICROS_PER_SECOND / (scale == MILLI_DIGITS ? MICROS_PER_MILLI : 1), scale);
    }

    private static long micros(byte[] text, int from, int to) {
        int colon = text[from + 2] == ':' ? from + 2 : from + 3;
        long micros =
                (digits(text, from, colon - from) * 60L + digits(text, colon + 1, 2)) * 60 + digits(text, colon + 4, 2);
        int fraction = colon + ":00:00.".length();
        for (int at = fraction; at < fraction + MICRO_DIGITS; at++) {
            micros = micros * 10 + (at < to ? text[at] - '0' : 0);
        }
        return micros;
    }

    private static int digits(byte[] text, int from, int count) {
        int value = 0;
        for (int at = from; at < from + count; at++) {
            value = value * 10 + text[at] - '0';
        }
        return value;
    }
}
