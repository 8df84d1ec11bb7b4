/** A non-blocking client for schema registries with Confluent's API. */
@NullMarked
package dev.millrace.codec.registry;

import org.jspecify.annotations.NullMarked;
