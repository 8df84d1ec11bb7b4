/** The REST API: controllers, requests and responses, errors, access, health and metrics. */
@NullMarked
package dev.millrace.api;

import org.jspecify.annotations.NullMarked;
