package dev.millrace.feed;

import java.time.Duration;
import java.util.random.RandomGenerator;

/** The wait before a retry: half a second, doubling to eight, less up to a fifth so that feeds do not retry in step. */
final class Backoff {

    private static final long FIRST_MILLIS = 500;
    private static final long LAST_MILLIS = 8_000;
    private static final double JITTER = 0.2;

    private final RandomGenerator random;
    private long nextMillis = FIRST_MILLIS;

    Backoff(RandomGenerator random) {
        this.random = random;
    }

    Duration next() {
        long millis = nextMillis;
        nextMillis = Math.min(millis * 2, LAST_MILLIS);
        return Duration.ofMillis(millis - (long) (millis * random.nextDouble(JITTER)));
    }

    void reset() {
        nextMillis = FIRST_MILLIS;
    }
}
