/** The vocabulary that sources and sinks share. It depends on the JDK alone. */
@NullMarked
package dev.millrace.change;

import org.jspecify.annotations.NullMarked;
