/** Tells what the SQL text of a binlog's query event does, and to which tables. */
@NullMarked
package dev.millrace.source.mysql.ddl;

import org.jspecify.annotations.NullMarked;
