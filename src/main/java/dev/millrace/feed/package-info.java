/** The life of a changefeed: its states, its supervisor and the status tick. */
@NullMarked
package dev.millrace.feed;

import org.jspecify.annotations.NullMarked;
