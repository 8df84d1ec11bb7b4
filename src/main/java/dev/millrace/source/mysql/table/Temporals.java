package dev.millrace.source.mysql.table;

import dev.millrace.change.FeedException;
import dev.millrace.change.RowBuilder;
import java.time.LocalDate;

/**
 * Reads dates and times field by field, since zero dates and times of 800 hours fit no {@code java.time} type. The
 * server's packed form, which JSON uses too, is the fields shifted left by 24 bits, plus the microseconds.
 */
final class Temporals {

    private static final int MICRO_BITS = 24;
    private static final int MICRO_MASK = (1 << MICRO_BITS) - 1;
    private static final int CLOCK_BITS = 17;
    private static final int SECONDS_PER_DAY = 86_400;
    private static final int[] MICROS_PER_UNIT = {1_000_000, 100_000, 10_000, 1_000, 100, 10, 1};

    private Temporals() {}

    static void readYear(Cursor in, RowBuilder out) {
        int year = in.u8();
        out.appendUnsigned(year == 0 ? 0 : 1900 + year);
    }

    static void readDate(Cursor in, RowBuilder out) {
        long date = in.littleEndian(3);
        appendDate(date >> 9, (date >> 5) & 15, date & 31, out);
    }

    static void readDateTime(Cursor in, int scale, RowBuilder out) {
        long fields = in.bigEndian(5) & 0x7F_FFFF_FFFFL;
        appendPackedDateTime((fields << MICRO_BITS) + readMicros(in, scale), scale, out);
    }

    static void readTimestamp(Cursor in, int scale, RowBuilder out) {
        appendInstant(in.bigEndian(4), readMicros(in, scale), scale, out);
    }

    // The fields and the fraction are one signed number, so a negative time's fraction is complemented with the rest.
    static void readTime(Cursor in, int scale, RowBuilder out) {
        int fractionBytes = (scale + 1) / 2;
        int fractionBits = fractionBytes * Byte.SIZE;
        long signed = in.bigEndian(3 + fractionBytes) - (0x80_0000L << fractionBits);
        long size = Math.abs(signed);
        long micros = (size & ((1L << fractionBits) - 1)) * MICROS_PER_UNIT[2 * fractionBytes];
        appendPackedTime(Long.signum(signed) * (((size >> fractionBits) << MICRO_BITS) + micros), scale, out);
    }

    static void readOldTimestamp(Cursor in, RowBuilder out) {
        appendInstant(in.littleEndian(4), 0, 0, out);
    }

    // The number 20310405060708.
    static void readOldDateTime(Cursor in, RowBuilder out) {
        long digits = in.littleEndian(8) & Long.MAX_VALUE;
        long date = digits / 1_000_000;
        appendDate(date / 10_000, date / 100 % 100, date % 100, out);
        appendDigitsAsClock(digits % 1_000_000, out.appendByte(' '));
    }

    static void readOldTime(Cursor in, RowBuilder out) {
        long digits = in.signedLittleEndian(3);
        appendDigitsAsClock(Math.abs(digits), digits < 0 ? out.appendByte('-') : out);
    }

    static FeedException unreadableOldFormat(String column) {
        return Undecodable.because(
                ("The column '%s' is in the time format of MariaDB 5.3, whose size the log does not give. Millrace reads"
                                + " it only without fractional seconds, and only while the table still has it.")
                        .formatted(column),
                "Convert the table with ALTER TABLE ... FORCE while mysql56_temporal_format is ON. "
                        + Undecodable.SKIP_OR_EXCLUDE);
    }

    static void appendPackedDate(long packed, RowBuilder out) {
        long date = packed >>> (MICRO_BITS + CLOCK_BITS);
        long months = date >> 5;
        appendDate(months / 13, months % 13, date & 31, out);
    }

    static void appendPackedDateTime(long packed, int scale, RowBuilder out) {
        appendPackedDate(packed, out);
        appendPackedTime(packed & ((1L << (MICRO_BITS + CLOCK_BITS)) - 1), scale, out.appendByte(' '));
    }

    static void appendPackedTime(long packed, int scale, RowBuilder out) {
        if (packed < 0) {
            out.appendByte('-');
        }
        long size = packed < 0 ? -packed : packed;
        long clock = size >>> MICRO_BITS;
        appendClock(clock >> 12, (clock >> 6) & 63, clock & 63, out);
        appendFraction(size & MICRO_MASK, scale, out);
    }

    private static long readMicros(Cursor in, int scale) {
        int width = (scale + 1) / 2;
        return in.bigEndian(width) * MICROS_PER_UNIT[2 * width];
    }

    private static void appendInstant(long seconds, long micros, int scale, RowBuilder out) {
        if (seconds == 0 && micros == 0) {
            appendDate(0, 0, 0, out);
        } else {
            LocalDate day = LocalDate.ofEpochDay(seconds / SECONDS_PER_DAY);
            appendDate(day.getYear(), day.getMonthValue(), day.getDayOfMonth(), out);
        }
        appendClock(seconds / 3600 % 24, seconds / 60 % 60, seconds % 60, out.appendByte(' '));
        appendFraction(micros, scale, out);
    }

    private static void appendDate(long year, long month, long day, RowBuilder out) {
        out.appendPadded(year, 4)
                .appendByte('-')
                .appendPadded(month, 2)
                .appendByte('-')
                .appendPadded(day, 2);
    }

    private static void appendDigitsAsClock(long digits, RowBuilder out) {
        appendClock(digits / 10_000, digits / 100 % 100, digits % 100, out);
    }

    private static void appendClock(long hours, long minutes, long seconds, RowBuilder out) {
        out.appendPadded(hours, 2)
                .appendByte(':')
                .appendPadded(minutes, 2)
                .appendByte(':')
                .appendPadded(seconds, 2);
    }

    private static void appendFraction(long micros, int scale, RowBuilder out) {
        if (scale > 0) {
            out.appendByte('.').appendPadded(micros / MICROS_PER_UNIT[scale], scale);
        }
    }
}
