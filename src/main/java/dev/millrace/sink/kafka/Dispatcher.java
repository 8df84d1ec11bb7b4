package dev.millrace.sink.kafka;

import dev.millrace.change.Change;
import dev.millrace.change.FeedException;
import dev.millrace.change.RowChange;
import dev.millrace.change.SchemaChange;
import dev.millrace.change.TableName;
import dev.millrace.codec.Encoder;
import dev.millrace.codec.Message;
import dev.millrace.codec.RowEncoder;
import dev.millrace.pipeline.TableSelection;
import dev.millrace.route.Router;
import dev.millrace.route.TableRoute;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Encodes changes and hands them to the outlet in commit order, except that a table whose topic or schema is not ready
 * waits in its lane while the others go on.
 */
final class Dispatcher {

    /** How long a change that cannot be sent waits for those before it, so that the checkpoint comes close to it. */
    private static final Duration LAST_ACKNOWLEDGEMENTS = Duration.ofSeconds(2);

    private final SinkLoop loop;
    private final Router router;
    private final TableSelection selection;
    private final Encoder encoder;
    private final boolean ddlToAllPartitions;
    private final Destinations destinations;
    private final Outlet outlet;
    private final Lanes lanes = new Lanes();
    private long sequence;
    private @Nullable FeedException refusal;

    Dispatcher(
            SinkLoop loop,
            Router router,
            TableSelection selection,
            Encoder encoder,
            boolean ddlToAllPartitions,
            Destinations destinations,
            Outlet outlet) {
        this.loop = loop;
        this.router = router;
        this.selection = selection;
        this.encoder = encoder;
        this.ddlToAllPartitions = ddlToAllPartitions;
        this.destinations = destinations;
        this.outlet = outlet;
    }

    void accept(PendingWrite write) {
        for (Change change : write.changes()) {
            if (change instanceof RowChange row) {
                lanes.add(new Step.Row(sequence++, row, write));
            } else if (change instanceof SchemaChange ddl) {
                encoder.ddl(ddl)
                        .ifPresentOrElse(
                                message -> lanes.add(new Step.Ddl(sequence++, ddl, message, topicOf(ddl), write)),
                                write::changeDone);
            }
        }
    }

    boolean routes(TableName table, String topic) {
        return selection.selects(table) && router.topic(table).equals(topic);
    }

    /** Sends what can be sent now. */
    void pump() {
        while (refusal == null && outlet.hasRoom()) {
            Lane lane = lanes.nextTurn();
            if (lane == null) {
                break;
            }
            try {
                takeTurn(lane);
            } catch (FeedException e) {
                refusal = e;
                loop.after(LAST_ACKNOWLEDGEMENTS, () -> loop.fail(e));
            }
        }
        outlet.flush();
        if (refusal != null && !outlet.hasChanges()) {
            loop.fail(refusal);
        }
    }

    /** A table that is renamed into the selection, as online schema changes do, gets no topic for its former name. */
    private String topicOf(SchemaChange ddl) {
        return routedAs(ddl).equals(ddl.tableName()) ? router.topic(ddl.tableName()) : router.topic(ddl);
    }

    private TableName routedAs(SchemaChange ddl) {
        TableName former = ddl.renamedFrom();
        return former != null && selection.selects(former) ? former : ddl.tableName();
    }

    private void takeTurn(Lane lane) {
        Step step = lane.steps.peek();
        if (step instanceof Step.Row row) {
            Lane.Version version = versionFor(lane, row.change());
            RowEncoder rows = version.encoder;
            if (!destinations.isReady(version.topic)) {
                destinations.await(version.topic, lane.wake);
            } else if (rows != null) {
                send(lane, row, version, rows);
                lane.steps.remove();
                lanes.wake(lane);
            }
        } else if (step instanceof Step.Ddl ddl && !ddl.allSent) {
            Destination topic = destinations.of(ddl.topic, routedAs(ddl.change));
            if (!destinations.isReady(topic)) {
                destinations.await(topic, lane.wake);
            } else if (ddl.isNextEverywhere()) {
                send(lane, ddl, topic);
            }
        }
    }

    @SuppressWarnings("ReferenceEquality") // A source keeps one instance for as long as a table's version lasts.
    private Lane.Version versionFor(Lane lane, RowChange row) {
        if (lane.version != null && lane.version.table == row.table()) {
            return lane.version;
        }
        TableRoute route = router.route(row.table());
        var version = new Lane.Version(row.table(), route, destinations.of(route.topic(), lane.table));
        lane.version = version;
        // Most formats are prepared at once. Taking that result here keeps the table's place among the others.
        var prepared = encoder.prepare(route.table(), route.topic()).toFuture();
        if (prepared.isDone() && !prepared.isCompletedExceptionally()) {
            version.encoder = prepared.join();
        } else {
            Mono.fromFuture(prepared)
                    .subscribe(
                            rows -> loop.run(() -> {
                                version.encoder = rows;
                                lanes.wake(lane);
                                pump();
                            }),
                            loop::fail);
        }
        return version;
    }

    private void send(Lane lane, Step.Row row, Lane.Version version, RowEncoder rows) {
        Destination topic = version.topic;
        var receipt = new RowReceipt(lane, row.write());
        List<RowChange> records = version.route.records(row.change());
        // Both halves of a split update are checked before either is sent, so that skipping it drops it whole.
        Message first = encode(records.get(0), row.change(), rows, topic);
        Message second = records.size() == 1 ? first : encode(records.get(1), row.change(), rows, topic);
        for (int i = 0; i < records.size(); i++) {
            Message message = i == 0 ? first : second;
            Partition partition =
                    topic.partition(version.route.partition(records.get(i), message.key(), topic.rowPartitions()));
            outlet.send(partition, message, row.change(), receipt.expect());
            if (message.tombstoneFollows()) {
                outlet.send(partition, new Message(message.key(), null), row.change(), receipt.expect());
            }
        }
    }

    private static Message encode(RowChange record, RowChange original, RowEncoder rows, Destination topic) {
        Message message = rows.encode(record);
        if (!topic.fits(message)) {
            message = rows.encodeKeyOnly(record).orElse(message);
        }
        check(message, original, topic);
        return message;
    }

    private void send(Lane lane, Step.Ddl ddl, Destination topic) {
        check(ddl.message, ddl.change, topic);
        int partitions = ddlToAllPartitions ? topic.partitions().size() : 1;
        if (ddl.partitionsSent < partitions) {
            ddl.unacknowledged++;
            outlet.send(topic.partition(ddl.partitionsSent++), ddl.message, ddl.change, () -> {
                ddl.unacknowledged--;
                finishIfDone(ddl);
            });
        }
        ddl.allSent = ddl.partitionsSent >= partitions;
        finishIfDone(ddl);
        lanes.wake(lane);
    }

    private void finishIfDone(Step.Ddl ddl) {
        if (ddl.allSent && ddl.unacknowledged == 0) {
            lanes.remove(ddl);
            ddl.write.changeDone();
        }
    }

    private static void check(Message message, Change change, Destination topic) {
        if (!topic.fits(message)) {
            throw TopicFailures.tooLarge(change, message.size(), topic);
        }
        if (topic.needsKeyFrom(message)) {
            String records = change instanceof RowChange ? "the records of " + change.tableName() : "DDL records";
            throw TopicFailures.compacted(topic.name(), records).at(change.culprit());
        }
    }

    /** Counts the records of one row: up to three, for a split update with a tombstone. */
    private final class RowReceipt implements Runnable {

        private final Lane lane;
        private final PendingWrite write;
        private int expected;

        RowReceipt(Lane lane, PendingWrite write) {
            this.lane = lane;
            this.write = write;
        }

        Runnable expect() {
            expected++;
            lane.unacknowledged++;
            return this;
        }

        @Override
        public void run() {
            if (--lane.unacknowledged == 0) {
                lanes.wake(lane);
            }
            if (--expected == 0) {
                write.changeDone();
            }
        }
    }
}
