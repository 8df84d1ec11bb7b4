/** The source that reads the binlog of MySQL and MariaDB. */
@NullMarked
package dev.millrace.source.mysql;

import org.jspecify.annotations.NullMarked;
