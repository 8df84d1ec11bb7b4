/** The feeds' definitions and checkpoints in SQL. */
@NullMarked
package dev.millrace.store;

import org.jspecify.annotations.NullMarked;
