package dev.millrace.support;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.function.Failable;

/** Repeats a step on a thread of its own. Closing it waits for the step in hand, and throws what a step threw. */
public final class Repeater implements AutoCloseable {

    private final CountDownLatch stop = new CountDownLatch(1);
    private final CompletableFuture<Void> done;

    public Repeater(String name, Duration pause, Runnable step) {
        Runnable loop = () -> {
            do {
                step.run();
            } while (!Failable.getAsBoolean(() -> stop.await(pause.toNanos(), TimeUnit.NANOSECONDS)));
        };
        done = CompletableFuture.runAsync(loop, work -> {
            var thread = new Thread(work, name);
            thread.setDaemon(true);
            thread.start();
        });
    }

    @Override
    public void close() {
        stop.countDown();
        done.join();
    }
}
