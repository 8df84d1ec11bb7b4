/** What connectors to Kafka share: one admin client per cluster, its heartbeat, topic lookups and connection counts. */
@NullMarked
package dev.millrace.kafka;

import org.jspecify.annotations.NullMarked;
