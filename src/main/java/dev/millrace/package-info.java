/** The entry point, and the wiring that alone knows every connector. */
@NullMarked
package dev.millrace;

import org.jspecify.annotations.NullMarked;
