package dev.millrace.source.mysql.table;

import java.util.List;

/**
 * A column as a table map describes it.
 *
 * @param metadata the type's metadata, little-endian; for STRING, ENUM and SET the size in bytes
 * @param collation 0 for a type that has none
 * @param geometryType the code of well-known binary, such as 1 for POINT, or 0 for any
 */
record LoggedColumn(
        String name,
        LogType type,
        int metadata,
        boolean nullable,
        boolean unsigned,
        int collation,
        int geometryType,
        List<String> labels) {}
