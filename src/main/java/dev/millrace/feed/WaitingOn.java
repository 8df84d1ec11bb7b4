package dev.millrace.feed;

import dev.millrace.change.Obstacle;
import java.time.Instant;

/** What a feed is waiting for, and since when. */
public record WaitingOn(Obstacle obstacle, Instant since) {}
