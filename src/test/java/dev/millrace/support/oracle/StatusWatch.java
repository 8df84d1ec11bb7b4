package dev.millrace.support.oracle;

import dev.millrace.support.Repeater;
import dev.millrace.support.node.Api;
import dev.millrace.support.node.Feed;
import dev.millrace.support.oracle.Timeline.Sample;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Asks one node for its probes and for each feed's status, in rounds a quarter of a second apart. */
public final class StatusWatch implements AutoCloseable {

    private final List<Feed> feeds;
    private final List<Sample> samples = new ArrayList<>();
    private final Repeater rounds;

    public StatusWatch(List<Feed> feeds) {
        this.feeds = List.copyOf(feeds);
        rounds = new Repeater("status-watch", Duration.ofMillis(250), this::sample);
    }

    /** Takes a round now, so that a state which the caller has waited for is on record. */
    public synchronized void sample() {
        Api api = feeds.get(0).api();
        boolean probesUp = api.isUp("liveness") && api.isUp("readiness");
        for (Feed feed : feeds) {
            Instant asked = Instant.now();
            Feed.Status status = feed.status();
            Instant answered = Instant.now();
            samples.add(new Sample(
                    feed.id(),
                    answered,
                    Duration.between(asked, answered),
                    status.state(),
                    status.waitingOn(),
                    Instant.ofEpochMilli(status.number("tick_time")),
                    status.checkpoint(),
                    probesUp));
        }
    }

    /** Ends the watch. */
    public Timeline timeline() {
        close();
        sample();
        return new Timeline(List.copyOf(samples));
    }

    @Override
    public void close() {
        rounds.close();
    }
}
