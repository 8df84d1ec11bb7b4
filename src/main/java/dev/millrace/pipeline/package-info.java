/** The ports between a feed and its connectors, and the accounting of what is in flight. */
@NullMarked
package dev.millrace.pipeline;

import org.jspecify.annotations.NullMarked;
