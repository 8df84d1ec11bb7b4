/** Avro in Confluent's framing, as TiCDC writes it. */
@NullMarked
package dev.millrace.codec.avro;

import org.jspecify.annotations.NullMarked;
