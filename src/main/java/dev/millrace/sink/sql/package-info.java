/** The sink that keeps tables in PostgreSQL, MySQL or MariaDB equal to the source's, with the checkpoint beside them. */
@NullMarked
package dev.millrace.sink.sql;

import org.jspecify.annotations.NullMarked;
