package dev.millrace;

import dev.millrace.feed.Feeds;
import java.time.Duration;
import org.springframework.context.SmartLifecycle;
import org.springframework.stereotype.Component;

/** Starts the feeds before the API listens, and drains them once it has stopped. */
@Component
final class FeedLifecycle implements SmartLifecycle {

    // For storing the checkpoints and closing the sinks, after the drain.
    private static final Duration CLOSING = Duration.ofSeconds(8);

    private final Feeds feeds;
    private final Duration drainLimit;
    private volatile boolean running;

    FeedLifecycle(Feeds feeds, NodeSettings settings) {
        this.feeds = feeds;
        this.drainLimit = settings.shutdownTimeout();
    }

    @Override
    public void start() {
        feeds.start().block();
        running = true;
    }

    @Override
    public void stop() {
        running = false;
        feeds.shutDown(drainLimit).block(drainLimit.plus(CLOSING));
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public int getPhase() {
        return 0;
    }
}
