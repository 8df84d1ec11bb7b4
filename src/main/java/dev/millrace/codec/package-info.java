/** The wire formats of Kafka records, both ways, and the schema registry client. */
@NullMarked
package dev.millrace.codec;

import org.jspecify.annotations.NullMarked;
