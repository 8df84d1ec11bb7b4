package dev.millrace.change;

import java.util.List;

/**
 * A column's type with its parameters. Those that do not apply, or that the source cannot know, are zero or empty.
 *
 * @param length characters of text, bytes of binary, bits of BIT, digits of DECIMAL, or a number's display width
 * @param scale fractional digits of a number or a time
 * @param labels the members of an ENUM or SET
 */
public record ColumnType(
        DataType kind, boolean unsigned, boolean zerofill, int length, int scale, List<String> labels) {

    public ColumnType {
        labels = List.copyOf(labels);
    }

    public static ColumnType of(DataType kind) {
        return of(kind, 0, 0);
    }

    public static ColumnType of(DataType kind, int length, int scale) {
        return new ColumnType(kind, false, false, length, scale, List.of());
    }

    public static ColumnType labelled(DataType kind, List<String> labels) {
        return new ColumnType(kind, false, false, 0, 0, labels);
    }

    public ColumnType asUnsigned() {
        return new ColumnType(kind, true, zerofill, length, scale, labels);
    }
}
