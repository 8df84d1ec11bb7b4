/** What a server says of its settings and its log, and the checks that a feed makes of both. */
@NullMarked
package dev.millrace.source.mysql.server;

import org.jspecify.annotations.NullMarked;
