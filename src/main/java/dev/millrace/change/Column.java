package dev.millrace.change;

import org.jspecify.annotations.Nullable;

/**
 * One column of a table.
 *
 * @param defaultValue a literal default as SELECT would print it (labels for ENUM and SET, one character per byte for
 *     binary values), or an expression's text; null where there is none or the source cannot know it
 */
public record Column(
        String name,
        ColumnType type,
        boolean nullable,
        @Nullable String defaultValue,
        boolean defaultIsExpression) {

    public Column(String name, ColumnType type, boolean nullable, @Nullable String defaultValue) {
        this(name, type, nullable, defaultValue, false);
    }

    public Column(String name, ColumnType type, boolean nullable) {
        this(name, type, nullable, null);
    }
}
