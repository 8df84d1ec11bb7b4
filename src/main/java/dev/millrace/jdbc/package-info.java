/** What connectors to SQL databases share: URI settings, TLS, connections and quoting. */
@NullMarked
package dev.millrace.jdbc;

import org.jspecify.annotations.NullMarked;
