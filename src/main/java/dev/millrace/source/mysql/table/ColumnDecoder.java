package dev.millrace.source.mysql.table;

import dev.millrace.change.ColumnType;

/** A column's type, and the reader of its values. */
record ColumnDecoder(ColumnType type, ValueReader reader) {}
