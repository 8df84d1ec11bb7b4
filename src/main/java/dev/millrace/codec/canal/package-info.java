/** The canal-json format, as TiCDC writes it. */
@NullMarked
package dev.millrace.codec.canal;

import org.jspecify.annotations.NullMarked;
