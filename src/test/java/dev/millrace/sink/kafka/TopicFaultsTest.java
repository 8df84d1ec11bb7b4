package dev.millrace.sink.kafka;

import static dev.millrace.sink.kafka.KafkaSinkTest.noise;
import static dev.millrace.support.Tables.delete;
import static dev.millrace.support.Tables.insert;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.change.ErrorCode;
import dev.millrace.change.Obstacle;
import dev.millrace.change.RowChange;
import dev.millrace.change.Table;
import dev.millrace.config.FeedConfig;
import dev.millrace.kafka.ClusterConnections;
import dev.millrace.pipeline.TopicLedger;
import dev.millrace.support.MockRegistry;
import dev.millrace.support.kafka.KafkaTap;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.protocol.ApiKeys;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Topics that real brokers hide, refuse or lose. */
class TopicFaultsTest extends FaultTestBase {

    private static final String SMALL = "partition-num=1&replication-factor=1";

    private final Table orders = table("orders");
    private final Table hot = table("hot");

    @ParameterizedTest
    @EnumSource(KafkaTap.Disguise.class)
    void aTopicThatDoesNotShowIsNeitherCachedNorWrittenAndHoldsUpNoOther(KafkaTap.Disguise disguise) {
        kafka.tap().hide(topic("orders")::equals, disguise);
        kafka.tap().record();
        TestFeed feed = open("partition-num=2");

        var waiting = feed.write(insert(orders, 1, "a"));
        feed.deliver(insert(hot, 1, "b"));
        await().until(() -> requestsAbout(ApiKeys.DESCRIBE_TOPIC_PARTITIONS, topic("orders"))
                        .size()
                >= 5);
        awaitObstacle(feed, Obstacle.Kind.TOPIC, topic("orders"));

        assertThat(feed.ledger.entries).doesNotContainKey(topic("orders"));
        assertThat(feed.status(topic("orders")).orElseThrow().partitions()).isZero();
        assertThat(requestsAbout(ApiKeys.PRODUCE, topic("orders"))).isEmpty();
        kafka.tap().reveal();
        assertThat(waiting).succeedsWithin(TestFeed.PATIENCE);
        assertThat(feed.ledger.entries.get(topic("orders")).partitions()).isEqualTo(2);
        assertThat(requestsAbout(ApiKeys.CREATE_TOPICS, topic("orders"))).hasSize(1);
    }

    @Test
    void manyNewTablesShareTheirRequestsAndEachRowArrivesOnce() {
        kafka.tap().hideNewTopics(Duration.ofSeconds(1));
        kafka.tap().record();
        List<String> names =
                IntStream.range(0, 60).mapToObj(number -> "t" + number).toList();
        TestFeed feed = open(SMALL);

        feed.deliver(names.stream().map(name -> insert(table(name), 1, "a")).toList());

        assertThat(kafka.tap().requests(ApiKeys.CREATE_TOPICS)).hasSizeBetween(1, 3);
        assertThat(names).allMatch(name -> kafka.recordCount(topic(name)) == 1);
    }

    @Test
    void aRecreatedSinkCreatesNothingAndLooksUpTheAwaitedTopicAheadOfTheRest() {
        TestFeed feed = open(SMALL);
        feed.deliver(insert(hot, 1, "first run"));
        await().until(() -> feed.isReady(defaultTopic));
        feed.close();
        // They sort before the hot table's topic. Whether they exist makes no difference to the lookups.
        IntStream.range(0, 2_000)
                .mapToObj(number -> new TopicLedger.Entry(
                        topic("cold" + number), "id", 1, table("cold" + number).name()))
                .forEach(entry -> feed.ledger.entries.put(entry.topic(), entry));
        kafka.tap().record();

        feed.open().deliver(insert(hot, 1, "second run"));
        await().until(() -> !requestsAbout(ApiKeys.DESCRIBE_TOPIC_PARTITIONS, topic("cold999"))
                .isEmpty());

        var lookups = kafka.tap().requests(ApiKeys.DESCRIBE_TOPIC_PARTITIONS);
        assertThat(lookups.indexOf(requestsAbout(ApiKeys.DESCRIBE_TOPIC_PARTITIONS, topic("hot"))
                        .get(0)))
                .isLessThan(3);
        assertThat(lookups.subList(0, 8)).allMatch(lookup -> lookup.topics().size() == 250);
        assertThat(kafka.tap().requests(ApiKeys.CREATE_TOPICS)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"CREATE, CREATE_TOPICS, Create", "WRITE, PRODUCE, Write"})
    void aDeniedRequestFailsAfterExactlyOneAttempt(AclOperation denied, ApiKeys request, String grant) {
        kafka.deny(topic("orders"), denied);
        kafka.tap().record();
        TestFeed feed = open(SMALL);

        assertThat(feed.write(insert(orders, 1, "a"))).failsWithin(TestFeed.PATIENCE);

        assertThat(feed.failure().isRetriable()).isFalse();
        assertThat(feed.failure().message()).contains(topic("orders"));
        assertThat(feed.failure().remedy()).contains("Grant", grant);
        feed.close();
        assertThat(requestsAbout(request, topic("orders"))).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"replication-factor=9, replication factor", "topic-config.retention.mss=1, retention.mss"})
    void anInvalidRequestFailsAfterExactlyOneAttempt(String parameter, String named) {
        kafka.tap().record();
        TestFeed feed = open(parameter);

        assertThat(feed.failure().isRetriable()).isFalse();
        assertThat(feed.failure().message()).contains(named);
        feed.close();
        assertThat(requestsAbout(ApiKeys.CREATE_TOPICS, defaultTopic)).hasSize(1);
    }

    @Test
    void maxMessageBytesStandsInForALimitThatMayNotBeRead() {
        kafka.deny(schema, AclOperation.DESCRIBE_CONFIGS);
        TestFeed feed = open(SMALL + "&max-message-bytes=5000");

        feed.deliver(insert(orders, 1, noise(4_000)));
        assertThat(feed.write(insert(orders, 2, noise(6_000)))).failsWithin(TestFeed.PATIENCE);

        assertThat(feed.failure().code()).isEqualTo(ErrorCode.MESSAGE_TOO_LARGE);
        assertThat(feed.failure().remedy()).contains("max-message-bytes");
    }

    @Test
    void nothingLandsAfterARecordThatTheBrokerRejects() {
        TestFeed feed = openWithAnUnseenLimit(config(SMALL));
        RowChange rejected = insert(orders, 2, noise(600_000));
        var changes = new ArrayList<>(List.of(rejected));
        changes.addAll(rows(orders, 100, "later"));
        // The later rows are then queued in the producer by the time of the rejection.
        kafka.proxies().forEach(proxy -> proxy.delay(Duration.ofMillis(20)));
        kafka.tap().record();

        assertThat(feed.write(changes)).failsWithin(TestFeed.PATIENCE);

        assertThat(feed.failure().code()).isEqualTo(ErrorCode.MESSAGE_TOO_LARGE);
        assertThat(feed.failure().culprit()).contains(rejected.culprit());
        await().until(() -> kafka.openSockets() == 0);
        assertThat(kafka.tap().requests(ApiKeys.PRODUCE)).hasSize(1);
        assertThat(rowsIn(topic("orders"))).extracting(CanalRecord::note).containsExactly("first");
    }

    @Test
    void aBatchThatTheProducerWouldSplitForEverFailsTheFeed() {
        try (MockRegistry registry = MockRegistry.start()) {

            TestFeed feed = openWithAnUnseenLimit(avroConfig(registry, SMALL + "&compression=none"));

            // Behind a held request the next two share a batch. A tombstone is small enough to stay in it at each
            // split.
            blackHole();
            var ahead = feed.write(insert(orders, 1, "second"));
            await().until(() -> feed.obstacle().isPresent());
            var split = feed.write(insert(orders, 2, noise(30_000)), delete(orders, 3, ""));
            await().until(() -> clusters.connections().stream().noneMatch(ClusterConnections::reachable));
            kafka.heal();

            assertThat(ahead).succeedsWithin(TestFeed.PATIENCE);
            assertThat(split).failsWithin(TestFeed.PATIENCE);

            assertThat(feed.failure().code()).isEqualTo(ErrorCode.MESSAGE_TOO_LARGE);
            assertThat(feed.failure().isRetriable()).isFalse();
            assertThat(feed.failure().remedy()).contains("DescribeConfigs");
            assertThat(kafka.recordCount(topic("orders"))).isEqualTo(2);
        }
    }

    @Test
    void aTopicThatIsDeletedUnderARunningFeedHoldsUpOnlyItsOwnRows() throws Exception {
        TestFeed feed = open(SMALL + "&watermark-interval=20ms");
        feed.deliver(insert(orders, 1, "a"), insert(hot, 1, "a"));
        kafka.admin().deleteTopics(List.of(topic("orders"))).all().get();
        kafka.awaitMetadata();

        feed.store(1);
        await().until(() -> !feed.isReady(topic("orders")));
        var waiting = feed.write(insert(orders, 1, "b"));
        feed.store(2);
        feed.deliver(insert(hot, 1, "b"));

        awaitObstacle(feed, Obstacle.Kind.TOPIC, topic("orders"));
        await().until(() -> records(topic("hot")).stream().anyMatch(record -> record.watermark() == 2));
        assertThat(waiting).isNotDone();
        assertThat(kafka.topics()).doesNotContain(topic("orders"));
    }

    private TestFeed openWithAnUnseenLimit(FeedConfig config) {
        createTopic(topic("orders"), 1, Map.of("max.message.bytes", "10000"));
        kafka.deny(schema, AclOperation.DESCRIBE_CONFIGS);
        TestFeed feed = open(config);
        feed.deliver(insert(orders, 1, "first"));
        return feed;
    }
}
