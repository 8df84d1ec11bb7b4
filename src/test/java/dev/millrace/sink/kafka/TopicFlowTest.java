package dev.millrace.sink.kafka;

import static dev.millrace.support.Tables.insert;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.change.ErrorCode;
import dev.millrace.change.Obstacle;
import dev.millrace.change.Table;
import dev.millrace.change.TableName;
import dev.millrace.kafka.KafkaFailures;
import dev.millrace.kafka.Pulse;
import dev.millrace.kafka.ScriptedAdmin;
import dev.millrace.pipeline.TopicLedger.Entry;
import dev.millrace.support.Tables;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.ThrottlingQuotaExceededException;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Sinks;

/** When a topic is used, what the sink says meanwhile, and when it gives up. */
class TopicFlowTest extends VirtualTimeTestBase {

    private static final Table ORDERS = Tables.simple("shop.orders");
    private static final Table HOT = Tables.simple("shop.hot");
    private static final Obstacle TOPIC = new Obstacle(Obstacle.Kind.TOPIC, "orders");

    @Test
    void nothingIsSentBeforeTheLedgerHasTheTopic() {
        Sinks.Empty<Void> store = Sinks.empty();
        define("", "{table}");
        feed.ledger.store = store.asMono();
        var written = feed.open().write(insert(ORDERS, 1, "a"));
        pass(5_000);
        assertThat(sent()).isEmpty();
        assertThat(feed.obstacle().map(Obstacle::kind)).contains(Obstacle.Kind.STORE);

        store.tryEmitEmpty();
        pass(100);
        assertThat(written).isCompleted();
    }

    @Test
    void nothingIsSentToATopicThatTheProducerDoesNotKnowOrHasForgotten() {
        open("");
        for (String note : List.of("new", "forgotten")) {
            producer.unknown.add("orders");
            var waiting = feed.write(insert(ORDERS, 1, note));
            var flowing = feed.write(insert(HOT, 1, "hot"));
            pass(5_000);
            assertThat(sent()).doesNotContain(note);
            assertThat(flowing).isCompleted();
            assertThat(feed.obstacle()).contains(TOPIC);

            producer.unknown.clear();
            pass(1_100);
            assertThat(waiting).isCompleted();
            assertThat(feed.obstacle()).isEmpty();
        }
    }

    @Test
    void theWaitForATopicIsTimedOnlyWhileTheClusterAnswers() {
        Pulse reachable = pulse;
        cluster.hidden.add("orders");
        open("");
        var written = feed.write(insert(ORDERS, 1, "a"));
        pass(9 * 60_000);
        assertThat(feed.obstacle()).contains(TOPIC);

        pulse = new Pulse(List.of(), null, KafkaFailures.connecting("broker:9092"));
        pass(30 * 60_000);
        assertThat(feed.obstacle()).contains(new Obstacle(Obstacle.Kind.BROKER, "broker:9092"));

        pulse = reachable;
        pass(59_000);
        assertThat(feed.hasFailed()).isFalse();
        pass(2_000);
        assertThat(feed.failure().isRetriable()).isFalse();
        assertThat(feed.failure().message()).contains("orders", "topic-wait-timeout");
        assertThat(written).isCompletedExceptionally();
    }

    @Test
    void aSilentTablesTopicMayBeDeletedOrReplacedUntilItsNextRow() {
        define("", "{table}");
        known("gone", 1);
        known("orders", 1);
        feed.open();
        pass(1_000);
        cluster.topics.remove("gone");
        cluster.add("orders", 1);

        pass(20 * 60_000);
        assertThat(feed.hasFailed()).isFalse();
        assertThat(feed.obstacle()).isEmpty();
        assertThat(feed.status("orders").orElseThrow().lastError()).contains("created again");
        assertThat(cluster.topics).doesNotContainKey("gone");

        assertThat(feed.write(insert(ORDERS, 1, "a"))).isCompletedExceptionally();
        assertThat(feed.failure().remedy()).contains("adopt_partitions");
    }

    @Test
    void aTopicThatIsReplacedUnderItsRowsFailsTheFeedWithinAMinute() {
        open("");
        var written = feed.write(insert(ORDERS, 1, "a"));
        pass(1_000);
        assertThat(written).isCompleted();

        cluster.add("orders", 3);
        pass(60_000);
        assertThat(feed.failure().message()).contains("orders", "created again");
    }

    @Test
    void recordsInFlightAreCheckedAgainWhenTheLimitIsLowered() {
        open("");
        producer.hold(record -> true);
        var written = feed.write(insert(ORDERS, 1, "x".repeat(50_000)));
        pass(500);
        cluster.limit("orders", 10_000);
        pass(2_500);

        assertThat(written).isCompletedExceptionally();
        assertThat(feed.failure().isRetriable()).isTrue();
        assertThat(feed.failure().code()).isEqualTo(ErrorCode.MESSAGE_TOO_LARGE);
    }

    @Test
    void collidingNamesFailTheFeedAndNameBothTables() {
        define("", "{schema}.{table}");
        var written = feed.open().write(insert(Tables.simple("a_b.c"), 1, "x"), insert(Tables.simple("a.b_c"), 1, "y"));
        pass(100);

        assertThat(written).isCompletedExceptionally();
        assertThat(feed.failure().isRetriable()).isFalse();
        assertThat(feed.failure().message()).contains("table a_b.c", "table a.b_c");
    }

    @Test
    void partitionNumNarrowsOnlyTheDefaultTopic() {
        cluster.add("default", 6);
        cluster.add("orders", 6);
        open("partition-num=2");
        var written = feed.write(insert(ORDERS, 1, "a"));
        pass(1_000);

        assertThat(written).isCompleted();
        assertThat(feed.ledger.entries.get("default").partitions()).isEqualTo(2);
        assertThat(feed.ledger.entries.get("orders").partitions()).isEqualTo(6);
    }

    @Test
    void aTopicThatItsTableHasLeftIsLeftAloneAndKeepsItsPinForItsNextRow() {
        define("", "{table}");
        var former =
                Map.of("orders", new TableName("shop", "rerouted"), "_excluded", new TableName("shop", "_excluded"));
        former.forEach((topic, table) -> feed.ledger.entries.put(
                topic, new Entry(topic, cluster.add(topic, 6).id().toString(), 2, table)));
        feed.ledger.entries.put(
                "old-default",
                new Entry("old-default", cluster.add("old-default", 1).id().toString(), 1, null));
        feed.open().store(10);
        pass(120_000);
        assertThat(feed.sink().finish().toFuture())
                .satisfies(finished -> pass(100))
                .isCompleted();
        assertThat(cluster.calls("describe")).allMatch(call -> call.topics().equals(List.of("default")));
        assertThat(producer.sent)
                .isNotEmpty()
                .allMatch(sent -> sent.record().topic().equals("default"));

        var written = feed.write(insert(ORDERS, 1, "a"));
        pass(1_000);
        assertThat(written).isCompleted();
        assertThat(feed.ledger.entries.get("orders"))
                .isEqualTo(new Entry("orders", cluster.topics.get("orders").id().toString(), 2, ORDERS.name()));
    }

    @Test
    void anUpgradeThatBringsTopicIdsIsNoReplacement() {
        cluster.topics.put("default", new ScriptedAdmin.Topic(Uuid.ZERO_UUID, 2, 1 << 20));
        open("");
        pass(1_000);
        String id = cluster.add("default", 4).id().toString();
        pass(61_000);
        cluster.topics.put("default", new ScriptedAdmin.Topic(Uuid.ZERO_UUID, 4, 1 << 20));
        pass(61_000);

        assertThat(feed.hasFailed()).isFalse();
        assertThat(feed.ledger.entries.get("default")).isEqualTo(new Entry("default", id, 2, null));
    }

    @Test
    void aQuotaIsWaitedOutBeyondTheTimeout() {
        cluster.creationErrors.add(new ThrottlingQuotaExceededException(30_000, "Quota"));
        open("topic-wait-timeout=5s");
        pass(33_000);

        assertThat(feed.hasFailed()).isFalse();
        assertThat(feed.isReady("default")).isTrue();
    }

    @Test
    void handleKeyOnlyIsOfferedAsCanalJsonsAlone() {
        open("");
        assertThat(feed.write(insert(ORDERS, 1, "x".repeat(1 << 20))))
                .satisfies(written -> pass(1_000))
                .isCompletedExceptionally();
        assertThat(feed.failure().remedy()).contains("With canal-json", "handle-key-only");
    }
}
