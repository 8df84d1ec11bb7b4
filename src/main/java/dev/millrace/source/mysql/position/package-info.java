/** Places in a binlog: GTID sets, MariaDB's domains and file offsets. */
@NullMarked
package dev.millrace.source.mysql.position;

import org.jspecify.annotations.NullMarked;
