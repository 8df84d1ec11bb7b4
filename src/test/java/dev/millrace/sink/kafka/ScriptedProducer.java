package dev.millrace.sink.kafka;

import dev.millrace.kafka.ScriptedAdmin;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.PartitionInfo;
import reactor.core.scheduler.Scheduler;

/** Producers in virtual time. A record is acknowledged after 5 ms, unless the test holds it back. */
final class ScriptedProducer implements RecordSender.Factory {

    record Sent(long at, CanalRecord record) {}

    final List<Sent> sent = new ArrayList<>();

    /** The batch size of each producer that was opened. */
    final List<Integer> opened = new ArrayList<>();

    /** Topics that the producer has no metadata for, though the admin client has. */
    final Set<String> unknown = new HashSet<>();

    private final List<Runnable> held = new ArrayList<>();
    private final ScriptedAdmin cluster;
    private final Scheduler time;
    private Predicate<Outgoing> holding = record -> false;

    ScriptedProducer(ScriptedAdmin cluster, Scheduler time) {
        this.cluster = cluster;
        this.time = time;
    }

    void hold(Predicate<Outgoing> records) {
        holding = records;
    }

    void release() {
        holding = record -> false;
        List<Runnable> acknowledgements = List.copyOf(held);
        held.clear();
        acknowledgements.forEach(Runnable::run);
    }

    @Override
    public RecordSender open(int batchBytes, RecordSender.Listener listener) {
        opened.add(batchBytes);
        return new RecordSender() {
            @Override
            public void send(List<Outgoing> records) {
                records.forEach(record -> take(record, () -> listener.acknowledged(record)));
            }

            @Override
            public List<PartitionInfo> partitionsOf(String topic) {
                int count = cluster.shows(topic) && !unknown.contains(topic)
                        ? cluster.topics.get(topic).partitions()
                        : 0;
                return IntStream.range(0, count)
                        .mapToObj(index ->
                                new PartitionInfo(topic, index, ScriptedAdmin.BROKER, new Node[0], new Node[0]))
                        .toList();
            }

            @Override
            public int splits() {
                return 0;
            }

            @Override
            public int failedLogins() {
                return 0;
            }

            @Override
            public void close() {
                held.clear();
            }
        };
    }

    private void take(Outgoing record, Runnable acknowledge) {
        sent.add(new Sent(
                time.now(TimeUnit.MILLISECONDS),
                CanalRecord.of(
                        record.topic(),
                        record.partition().index(),
                        record.message().value())));
        if (holding.test(record)) {
            held.add(acknowledge);
        } else {
            time.schedule(acknowledge, 5, TimeUnit.MILLISECONDS);
        }
    }
}
