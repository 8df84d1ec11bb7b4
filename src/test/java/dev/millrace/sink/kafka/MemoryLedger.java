package dev.millrace.sink.kafka;

import dev.millrace.pipeline.TopicLedger;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import reactor.core.publisher.Mono;

final class MemoryLedger implements TopicLedger {

    final Map<String, Entry> entries = new ConcurrentSkipListMap<>();

    /** Each write waits for this. */
    volatile Mono<Void> store = Mono.empty();

    @Override
    public Mono<List<Entry>> load() {
        return Mono.fromSupplier(() -> List.copyOf(entries.values()));
    }

    @Override
    public Mono<Void> remember(Collection<Entry> more) {
        return store.then(Mono.fromRunnable(() -> more.forEach(entry -> entries.put(entry.topic(), entry))));
    }

    /** What a resume with {@code adopt_partitions} does. */
    void adopt() {
        entries.replaceAll((topic, entry) -> new Entry(topic, "", 0, entry.table()));
    }
}
