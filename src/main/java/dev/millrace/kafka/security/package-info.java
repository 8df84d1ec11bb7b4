/** TLS and SASL for Kafka clients, from a URI's parameters and the secrets directory. */
@NullMarked
package dev.millrace.kafka.security;

import org.jspecify.annotations.NullMarked;
