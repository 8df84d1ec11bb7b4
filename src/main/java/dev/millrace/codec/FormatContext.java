package dev.millrace.codec;

import dev.millrace.config.Secrets;
import java.time.Clock;
import reactor.core.scheduler.Scheduler;

/**
 * What a node lends to a feed's encoder or decoder.
 *
 * @param timers a non-blocking scheduler, for back-off
 */
public record FormatContext(String feedId, Secrets secrets, Clock clock, Scheduler timers) {}
