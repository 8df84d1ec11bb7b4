/** The Kafka sink: one producer per feed, and topics that are used only once they are visible. */
@NullMarked
package dev.millrace.sink.kafka;

import org.jspecify.annotations.NullMarked;
