/** Groups raw events into transactions, stages them, and delivers those that commit. */
@NullMarked
package dev.millrace.source.mysql.transaction;

import org.jspecify.annotations.NullMarked;
