/** Which changes a feed carries, and to which topic and partition each one goes. */
@NullMarked
package dev.millrace.route;

import org.jspecify.annotations.NullMarked;
