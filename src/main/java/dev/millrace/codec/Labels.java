package dev.millrace.codec;

import dev.millrace.change.Column;
import dev.millrace.change.DataType;
import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import java.util.List;
import java.util.StringJoiner;
import org.apache.commons.lang3.StringUtils;

/** Converts between the numbers that rows hold for ENUM and SET and their labels. */
public final class Labels {

    private Labels() {}

    /** An ENUM's label, which is empty for the invalid value, or a SET's labels joined by commas. */
    public static String text(Column column, long number) {
        List<String> labels = column.type().labels();
        if (column.type().kind() == DataType.ENUM) {
            requireLabel(column, number, number >= 0 && number <= labels.size());
            return number == 0 ? "" : labels.get((int) number - 1);
        }
        requireLabel(column, number, Long.SIZE - Long.numberOfLeadingZeros(number) <= labels.size());
        var members = new StringJoiner(",");
        for (long rest = number; rest != 0; rest &= rest - 1) {
            members.add(labels.get(Long.numberOfTrailingZeros(rest)));
        }
        return members.toString();
    }

    /** Throws {@link IllegalArgumentException} for a label that the column does not have. */
    public static long number(Column column, String text) {
        if (column.type().kind() == DataType.ENUM) {
            return text.isEmpty() ? column.type().labels().indexOf("") + 1L : position(column, text) + 1L;
        }
        long mask = 0;
        for (String member : StringUtils.splitPreserveAllTokens(text, ',')) {
            mask |= 1L << position(column, member);
        }
        return mask;
    }

    private static int position(Column column, String label) {
        int position = column.type().labels().indexOf(label);
        if (position < 0) {
            throw new IllegalArgumentException(
                    "Column '%s' holds a label that its type lacks.".formatted(column.name()));
        }
        return position;
    }

    private static void requireLabel(Column column, long number, boolean known) {
        if (!known) {
            throw FeedException.fatal(
                    ErrorCode.ENCODE_FAILED,
                    "Column '%s' has no label for its value %s."
                            .formatted(column.name(), Long.toUnsignedString(number)),
                    "Skip the row, or leave the column out with sink.column_selectors.");
        }
    }
}
