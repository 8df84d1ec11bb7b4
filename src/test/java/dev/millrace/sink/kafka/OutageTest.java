package dev.millrace.sink.kafka;

import static dev.millrace.support.Tables.insert;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.change.Obstacle;
import dev.millrace.change.Table;
import dev.millrace.config.FeedConfig;
import dev.millrace.kafka.ClusterConnections;
import dev.millrace.kafka.KafkaFailures;
import dev.millrace.support.MockRegistry;
import dev.millrace.support.kafka.KafkaCluster;
import dev.millrace.support.proxy.TcpProxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.junit.jupiter.api.Test;

/** Links to real brokers that break and heal. */
class OutageTest extends FaultTestBase {

    private final Table orders = table("orders");

    @Test
    void aBlackHoleIsNamedAndWaitedOutWhileAFeedOfAnotherClusterFlows() {
        createTopicOn(1, topic("orders"));
        TestFeed victim = open("read-timeout=300ms&watermark-interval=0");
        victim.deliver(insert(orders, 1, "0"));
        String elsewhere =
                uri("").replace(kafka.bootstrap(), KafkaCluster.shared().bootstrap());
        TestFeed healthy = open(TestFeed.config("healthy", elsewhere, ""));

        kafka.proxy(1).hold();
        var held = List.of(victim.write(insert(orders, 1, "1")), victim.write(insert(orders, 1, "2")));
        awaitObstacle(victim, Obstacle.Kind.BROKER, kafka.proxy(1).address());
        blackHole();
        await().until(() -> clusters.connections().stream().anyMatch(cluster -> !cluster.reachable()));
        healthy.deliver(insert(orders, 1, "unaffected"));
        var last = victim.write(insert(orders, 1, "3"));
        assertThat(victim.obstacle())
                .contains(new Obstacle(Obstacle.Kind.BROKER, kafka.proxy(1).address()));
        assertThat(held).noneMatch(CompletableFuture::isDone);

        kafka.heal();
        assertThat(last).succeedsWithin(TestFeed.PATIENCE);
        assertThat(rowsIn(topic("orders"))).extracting(CanalRecord::note).containsExactly("0", "1", "2", "3");
        await().until(() -> victim.obstacle().isEmpty());
    }

    @Test
    void aKeysVersionsStayInOrderWhileLinksAreReset() {
        TestFeed feed = open("partition-num=1");
        var writes = new ArrayList<CompletableFuture<Void>>();

        for (int version = 0; version < 2_000; version++) {
            writes.add(feed.write(insert(orders, 1, version)));
            if (version % 400 == 200) {
                assertThat(writes.get(version - 200)).succeedsWithin(TestFeed.PATIENCE);
                kafka.proxies().forEach(proxy -> proxy.cutAfter(1));
            }
        }

        assertThat(writes).allSatisfy(write -> assertThat(write).succeedsWithin(TestFeed.PATIENCE));
        assertThat(kafka.proxies().stream().mapToInt(TcpProxy::cuts).sum()).isPositive();
        assertThat(rowsIn(topic("orders")))
                .extracting(row -> Integer.valueOf(row.note()))
                .isEqualTo(IntStream.range(0, 2_000).boxed().toList());
    }

    @Test
    void anIdleSinkTellsOfAFailingHeartbeatAndItsReturnIsASignOfRecovery() {
        FeedConfig config = config("watermark-interval=0");
        TestFeed feed = open(config);
        await().until(() -> feed.isReady(defaultTopic) && feed.obstacle().isEmpty());
        ClusterConnections cluster = clusters.connections().get(0);
        var recovered = connector
                .recovery(config, KafkaFailures.connecting(cluster.cluster()))
                .toFuture();

        kafka.proxies().forEach(TcpProxy::drop);
        awaitObstacle(feed, Obstacle.Kind.BROKER, cluster.cluster());
        assertThat(recovered).isNotDone();

        kafka.heal();
        assertThat(recovered).succeedsWithin(TestFeed.PATIENCE);
        await().until(() -> feed.obstacle().isEmpty());
        feed.close();
        await().until(() -> clusters.connections().isEmpty());
    }

    @Test
    void aTableWaitsForItsSchemaWhileOthersFlow() {
        try (MockRegistry registry = MockRegistry.start()) {
            TestFeed feed = open(avroConfig(registry, "partition-num=1"));
            feed.deliver(insert(orders, 1, "a"));

            registry.failWith(503);
            var waiting = feed.write(insert(table("new"), 1, "b"));
            await().untilAsserted(() ->
                    assertThat(feed.obstacle().map(Obstacle::kind)).contains(Obstacle.Kind.REGISTRY));
            feed.deliver(insert(orders, 2, "c"));
            assertThat(waiting).isNotDone();

            registry.heal();
            assertThat(waiting).succeedsWithin(TestFeed.PATIENCE);
            assertThat(kafka.recordCount(topic("new"))).isEqualTo(1);
        }
    }

    /** An outage longer than the client's default of two minutes is for the soak tests. */
    @Test
    void theProducerLetsNothingExpire() {
        assertThat(SinkOptions.read(config("")).producer().properties(Map.of(), 16_384))
                .containsEntry(ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG, Integer.MAX_VALUE)
                .containsEntry(ProducerConfig.MAX_BLOCK_MS_CONFIG, Integer.MAX_VALUE)
                .containsEntry(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, true)
                .containsEntry(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 1);
    }
}
