package dev.millrace.support;

import org.junit.platform.launcher.LauncherSession;
import org.junit.platform.launcher.LauncherSessionListener;
import reactor.blockhound.BlockHound;

/** Makes a blocking call on an event loop or a shared Reactor thread an error, in every test. */
public final class BlockingCallDetector implements LauncherSessionListener {

    @Override
    public void launcherSessionOpened(LauncherSession session) {
        BlockHound.install(builder -> builder
                // Handing a task to a feed's thread, or ending it, takes the pool's locks, which no task runs under.
                .allowBlockingCallsInside("java.util.concurrent.ThreadPoolExecutor", "execute")
                .allowBlockingCallsInside("java.util.concurrent.ThreadPoolExecutor", "shutdownNow")
                // Writing a log line and loading a class wait only for the local disk.
                .allowBlockingCallsInside("ch.qos.logback.classic.Logger", "callAppenders")
                .allowBlockingCallsInside("java.lang.ClassLoader", "loadClass"));
    }
}
