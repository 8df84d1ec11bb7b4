/** Turns a binlog's table maps and rows events into tables and rows. */
@NullMarked
package dev.millrace.source.mysql.table;

import org.jspecify.annotations.NullMarked;
