package dev.millrace.support;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Waits that poll often and give up late, so that a busy machine slows a test but does not fail it. */
public final class Waits {

    /** In seconds. The soaks raise it. */
    private static final Duration LIMIT = Duration.ofSeconds(Long.getLong("patience", 120));

    private Waits() {}

    public static ConditionFactory patiently(String what) {
        return Awaitility.await(what)
                .atMost(LIMIT)
                .dontCatchUncaughtExceptions()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50));
    }
}
