/** Connections that speak the replication protocol, and the raw events that they deliver. */
@NullMarked
package dev.millrace.source.mysql.wire;

import org.jspecify.annotations.NullMarked;
