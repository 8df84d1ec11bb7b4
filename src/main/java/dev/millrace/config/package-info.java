/** A changefeed's definition, its URIs, secrets and masking. */
@NullMarked
package dev.millrace.config;

import org.jspecify.annotations.NullMarked;
