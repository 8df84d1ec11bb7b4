package dev.millrace.sink.kafka;

import java.time.Duration;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import reactor.core.scheduler.Scheduler;

/** The feed's thread on which a sink keeps all of its state. A task that throws fails the sink. */
final class SinkLoop {

    private final Scheduler scheduler;
    private final Consumer<Throwable> onFailure;
    private volatile boolean stopped;

    SinkLoop(Scheduler scheduler, Consumer<Throwable> onFailure) {
        this.scheduler = scheduler;
        this.onFailure = onFailure;
    }

    Scheduler scheduler() {
        return scheduler;
    }

    /** In nanoseconds. */
    long now() {
        return scheduler.now(TimeUnit.NANOSECONDS);
    }

    /** From any thread. */
    void run(Runnable task) {
        after(Duration.ZERO, task);
    }

    void after(Duration delay, Runnable task) {
        try {
            scheduler.schedule(() -> runNow(task), delay.toNanos(), TimeUnit.NANOSECONDS);
        } catch (RejectedExecutionException e) {
            if (!stopped) {
                throw e;
            }
        }
    }

    void fail(Throwable error) {
        onFailure.accept(error);
    }

    /** No task starts after this. */
    void stop() {
        stopped = true;
    }

    private void runNow(Runnable task) {
        try {
            if (!stopped) {
                task.run();
            }
        } catch (RuntimeException e) {
            fail(e);
        }
    }
}
