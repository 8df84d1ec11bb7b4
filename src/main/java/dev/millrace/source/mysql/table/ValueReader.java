package dev.millrace.source.mysql.table;

import dev.millrace.change.RowBuilder;

/** Reads one value of a row image, and appends its canonical form. The caller ends the value. */
@FunctionalInterface
interface ValueReader {

    void read(Cursor in, RowBuilder out);
}
