/** A sink that discards everything, for trying a source and for measuring it. */
@NullMarked
package dev.millrace.sink.blackhole;

import org.jspecify.annotations.NullMarked;
