package dev.millrace.source.mysql.table;

import dev.millrace.change.Column;
import dev.millrace.change.ColumnType;
import dev.millrace.change.DataType;
import org.jspecify.annotations.Nullable;

/**
 * A column as the catalogue describes it now.
 *
 * @param inPrimaryKey also true for the unique key that the server uses in place of a primary key
 * @param oldTemporal stored in the format of MariaDB 5.3
 */
record DeclaredColumn(
        String name,
        ColumnType type,
        @Nullable PluginType plugin,
        boolean nullable,
        DeclaredDefault defaultValue,
        boolean virtual,
        boolean inPrimaryKey,
        boolean oldTemporal) {

    Column column() {
        return defaultValue.of(name, type, nullable);
    }

    DeclaredColumn asJson() {
        return new DeclaredColumn(
                name, ColumnType.of(DataType.JSON), null, nullable, defaultValue, virtual, inPrimaryKey, false);
    }

    /** Whether a table map would show this column as {@code logged}, whose type is {@code loggedType}. */
    boolean describes(LoggedColumn logged, ColumnType loggedType) {
        if (plugin != null) {
            return plugin.logged().equals(loggedType);
        }
        if (type.kind() == DataType.JSON && loggedType.kind() == DataType.LONGTEXT) {
            return true;
        }
        return type.kind() == loggedType.kind()
                && type.unsigned() == loggedType.unsigned()
                && type.labels().size() == loggedType.labels().size()
                && (oldTemporal || !logged.type().isOldTemporal())
                && (hasDisplaySizeOnly()
                        || (type.length() == loggedType.length() && type.scale() == loggedType.scale()));
    }

    /** Adds what the log lacks. The labels stay the log's, since the catalogue cannot show every character. */
    ColumnDecoder refine(ColumnDecoder logged) {
        if (!type.labels().isEmpty()) {
            return logged;
        }
        return new ColumnDecoder(type, plugin != null ? plugin : logged.reader());
    }

    private boolean hasDisplaySizeOnly() {
        return type.kind().isInteger() || type.kind() == DataType.FLOAT || type.kind() == DataType.DOUBLE;
    }
}
