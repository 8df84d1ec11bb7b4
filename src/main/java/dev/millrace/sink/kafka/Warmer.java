package dev.millrace.sink.kafka;

import dev.millrace.sink.kafka.Destination.Stage;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Sees to it that the producer knows a topic before a record is sent to it. Otherwise {@code send} would wait for the
 * metadata, with every other topic's records behind it.
 */
final class Warmer {

    private static final Duration POLL = Duration.ofMillis(5);
    private static final long SLOWEST_POLL = Duration.ofMillis(500).toNanos();

    private final SinkLoop loop;
    private final Outlet outlet;
    private final Runnable onReady;
    private final Map<Destination, Long> nextPolls = new LinkedHashMap<>();
    private boolean polling;

    Warmer(SinkLoop loop, Outlet outlet, Runnable onReady) {
        this.loop = loop;
        this.outlet = outlet;
        this.onReady = onReady;
    }

    void warm(Destination topic) {
        topic.enter(Stage.WARMING, loop.now());
        nextPolls.put(topic, loop.now());
        pollAfter(Duration.ZERO);
    }

    /** Asks the producer again, once for each handover of records, since a metadata reply can take a topic away. */
    boolean isReady(Destination topic) {
        if (topic.isConfirmed(outlet.flushes())) {
            return true;
        }
        if (topic.stage() == Stage.READY && !confirm(topic)) {
            warm(topic);
        }
        return topic.stage() == Stage.READY;
    }

    private boolean confirm(Destination topic) {
        int known = outlet.partitionsOf(topic.name()).size();
        if (known < topic.rowPartitions()) {
            return false;
        }
        topic.confirm(known, outlet.flushes());
        return true;
    }

    private void pollAfter(Duration delay) {
        if (!polling && !nextPolls.isEmpty()) {
            polling = true;
            loop.after(delay, this::poll);
        }
    }

    private void poll() {
        long now = loop.now();
        nextPolls.keySet().removeIf(topic -> topic.stage() != Stage.WARMING);
        List<Destination> due = nextPolls.entrySet().stream()
                .filter(next -> now - next.getValue() >= 0)
                .map(Map.Entry::getKey)
                .toList();
        for (Destination topic : due) {
            if (confirm(topic)) {
                nextPolls.remove(topic);
                topic.enter(Stage.READY, now);
                topic.wakeWaiters();
            } else {
                nextPolls.put(topic, now + Math.min((now - topic.stageSince()) / 2, SLOWEST_POLL));
            }
        }
        polling = false;
        pollAfter(POLL);
        onReady.run();
    }
}
