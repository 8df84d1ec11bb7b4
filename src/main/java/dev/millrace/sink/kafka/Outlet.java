package dev.millrace.sink.kafka;

import dev.millrace.change.Change;
import dev.millrace.codec.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.common.PartitionInfo;
import org.jspecify.annotations.Nullable;

/**
 * The way into the feed's producer, and the record of what is in flight. The producer is opened when a topic first
 * needs it. It is renewed only while no change is in flight, so that order holds across producers.
 */
final class Outlet {

    private static final int RECORDS_PER_HANDOVER = 256;
    private static final long STUCK = Duration.ofSeconds(1).toNanos();

    private final SinkLoop loop;
    private final Window window;
    private final RecordSender.Factory factory;
    private final Runnable onRoom;
    private final Set<Partition> busy = new HashSet<>();
    private final Queue<Outgoing> acknowledged = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean collecting = new AtomicBoolean();
    private List<Outgoing> staged = new ArrayList<>();
    private @Nullable RecordSender sender;
    private int batchBytes;
    private boolean renewing;
    private long flushes;

    /** {@code onRoom} runs whenever there may be room again. */
    Outlet(SinkLoop loop, Window window, RecordSender.Factory factory, Runnable onRoom) {
        this.loop = loop;
        this.window = window;
        this.factory = factory;
        this.onRoom = onRoom;
        this.batchBytes = window.batchBytes();
    }

    boolean hasRoom() {
        return !renewing && window.hasRoom();
    }

    boolean hasChanges() {
        return !window.isEmpty();
    }

    int maxWatermarks() {
        return window.maxWatermarks();
    }

    boolean hasRoomForWatermark() {
        return window.hasRoomForWatermark();
    }

    /** Changes each time that records are handed over, so that a check can be made once for all of them. */
    long flushes() {
        return flushes;
    }

    /** See {@link RecordSender#partitionsOf}. */
    List<PartitionInfo> partitionsOf(String topic) {
        if (sender == null) {
            sender = factory.open(batchBytes, new Results());
        }
        return sender.partitionsOf(topic);
    }

    int splits() {
        return sender == null ? 0 : sender.splits();
    }

    int failedLogins() {
        return sender == null ? 0 : sender.failedLogins();
    }

    /** Keeps batches well under a topic's limit, since their compressed size is only estimated. */
    void respect(int topicLimit) {
        if (batchBytes > topicLimit / 2) {
            batchBytes = topicLimit / 2;
            renew();
        }
    }

    /** Replaces the producer as soon as its changes are acknowledged. Its watermarks are given up. */
    void renew() {
        if (sender != null) {
            renewing = true;
            loop.run(this::collect);
        }
    }

    void send(Partition partition, Message message, Change change, Runnable onAcknowledged) {
        window.add(message.size(), !partition.hasChanges());
        occupy(partition);
        partition.changeSent();
        stage(new Outgoing(partition, message, change, onAcknowledged));
    }

    void sendWatermark(Partition partition, Message message, long ts, Runnable onSettled) {
        var record = new Outgoing(partition, message, null, onSettled);
        window.addWatermark();
        occupy(partition);
        partition.watermarkSent(record, ts);
        stage(record);
    }

    void flush() {
        flushes++;
        window.account();
        if (sender != null && !staged.isEmpty()) {
            sender.send(staged);
            staged = new ArrayList<>();
        }
    }

    /** The partitions that have had no acknowledgement for a while, the longest first. */
    List<Partition> stuck() {
        long now = loop.now();
        return busy.stream()
                .filter(partition -> now - partition.movedAt() >= STUCK)
                .sorted(Comparator.comparingLong(Partition::movedAt))
                .toList();
    }

    void close() {
        RecordSender former = sender;
        sender = null;
        if (former != null) {
            former.close();
        }
    }

    private void occupy(Partition partition) {
        if (!partition.isBusy()) {
            partition.moved(loop.now());
            busy.add(partition);
        }
    }

    private void stage(Outgoing record) {
        staged.add(record);
        if (staged.size() == RECORDS_PER_HANDOVER) {
            flush();
        }
    }

    private void collect() {
        collecting.set(false);
        long now = loop.now();
        for (Outgoing record = acknowledged.poll(); record != null; record = acknowledged.poll()) {
            record.partition().moved(now);
            if (record.isWatermark()) {
                settleWatermark(record, true);
            } else {
                settleChange(record);
            }
        }
        window.account();
        if (renewing && window.isEmpty()) {
            close();
            renewing = false;
            List.copyOf(busy).stream().map(Partition::watermark).forEach(record -> settleWatermark(record, false));
        }
        onRoom.run();
    }

    private void settleChange(Outgoing record) {
        Partition partition = record.partition();
        partition.changeAcknowledged();
        window.remove(record.message().size(), !partition.hasChanges());
        partition.destination().written();
        release(record);
    }

    @SuppressWarnings("ReferenceEquality") // A former producer may report a watermark that was given up.
    private void settleWatermark(@Nullable Outgoing record, boolean delivered) {
        if (record != null && record.partition().watermark() == record) {
            window.removeWatermark();
            record.partition().watermarkSettled(delivered);
            release(record);
        }
    }

    private void release(Outgoing record) {
        if (!record.partition().isBusy()) {
            busy.remove(record.partition());
        }
        record.settled().run();
    }

    private final class Results implements RecordSender.Listener {

        @Override
        public void acknowledged(Outgoing record) {
            acknowledged.add(record);
            if (!collecting.get() && !collecting.getAndSet(true)) {
                loop.run(Outlet.this::collect);
            }
        }

        @Override
        public void skipped(Outgoing watermark) {
            loop.run(() -> {
                settleWatermark(watermark, false);
                window.account();
            });
        }

        @Override
        public void failed(Throwable error) {
            loop.fail(error);
        }
    }
}
