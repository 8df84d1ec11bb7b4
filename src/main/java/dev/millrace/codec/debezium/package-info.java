/** Debezium's change events, as Kafka Connect's JSON converter and Confluent's Avro converter write them. */
@NullMarked
package dev.millrace.codec.debezium;

import org.jspecify.annotations.NullMarked;
