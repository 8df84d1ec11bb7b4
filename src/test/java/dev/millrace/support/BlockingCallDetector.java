package dev.millrace.support;

import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestPlan;
import reactor.blockhound.BlockHound;

/** Makes a blocking call on an event loop or a shared Reactor thread an error, in every test. */
public final class BlockingCallDetector implements TestExecutionListener {

    @Override
    public void testPlanExecutionStarted(TestPlan plan) {
        BlockHound.install(builder -> builder
                // Handing a task to a feed's thread, or ending it, takes the pool's locks, which no task runs under.
                .allowBlockingCallsInside("java.util.concurrent.ThreadPoolExecutor", "execute")
                .allowBlockingCallsInside("java.util.concurrent.ThreadPoolExecutor", "shutdownNow")
                // Writing a log line and loading a class wait only for the local disk.
                .allowBlockingCallsInside("ch.qos.logback.classic.Logger", "callAppenders")
                .allowBlockingCallsInside("java.lang.ClassLoader", "loadClass"));
    }
}
