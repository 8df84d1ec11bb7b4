package dev.millrace.sink.kafka;

import static dev.millrace.support.Tables.insert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.millrace.change.Obstacle;
import dev.millrace.change.Table;
import dev.millrace.kafka.ClusterConnections;
import dev.millrace.kafka.ClusterConnections.Broker;
import dev.millrace.kafka.ClusterConnections.Client;
import dev.millrace.kafka.ClusterConnections.Role;
import dev.millrace.support.kafka.KafkaTap;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import javax.management.ObjectName;
import org.apache.kafka.common.protocol.ApiKeys;
import org.junit.jupiter.api.Test;

/** The connection policy, against the sockets that the proxies count. */
class ConnectionsTest extends FaultTestBase {

    private final Table orders = table("orders");

    @Test
    void idleConnectionsCloseAndTheReportEqualsTheSocketsAtTheProxies() {
        useSettings(500, Duration.ofSeconds(1));
        IntStream.range(0, 3).forEach(broker -> createTopicOn(broker, topic("on" + broker)));
        TestFeed feed = open("watermark-interval=0&partition-num=1");
        feed.deliver(insert(table("on0"), 1, "a"), insert(table("on1"), 1, "a"), insert(table("on2"), 1, "a"));
        assertThat(client(Role.PRODUCER).bound()).isEqualTo(3 + 3);

        await().untilAsserted(() -> {
            feed.deliver(insert(table("on1"), 1, "b"));
            ClusterConnections cluster = cluster();
            assertThat(cluster.open()).isLessThanOrEqualTo(cluster.bound());
            assertThat(cluster.brokers())
                    .extracting(Broker::id, Broker::estimated)
                    .containsExactly(tuple(0, 0), tuple(1, 1), tuple(2, 0));
            assertThat(client(Role.PRODUCER).open()).isEqualTo(1);
            assertThat(client(Role.ADMIN).bound()).isEqualTo(3);
            assertThat(client(Role.ADMIN).open()).isBetween(1, 3);
            assertThat(kafka.openSockets()).isEqualTo(cluster.open());
        });
    }

    @Test
    void feedsShareOneAdminClientWhoseHeartbeatIsAllThatAnIdleNodeSends() {
        List<TestFeed> feeds = IntStream.range(0, 5)
                .mapToObj(number -> open("watermark-interval=0"))
                .toList();
        feeds.forEach(feed -> feed.deliver(insert(orders, 1, "a")));
        assertThat(cluster().clients())
                .extracting(Client::role)
                .containsOnlyOnce(Role.ADMIN)
                .hasSize(6);

        kafka.tap().record();
        long start = System.nanoTime();
        await().until(() -> kafka.tap().requests(ApiKeys.DESCRIBE_CLUSTER).size() >= 4);

        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(Duration.ofMillis(3 * 250));
        assertThat(kafka.tap().requests())
                .extracting(KafkaTap.Request::api)
                .doesNotContain(ApiKeys.GET_TELEMETRY_SUBSCRIPTIONS, ApiKeys.PRODUCE);
    }

    @Test
    void aFeedThatDoesNotFitUnderTheCapWaitsWithoutAProducerAndSaysSo() {
        useSettings(4 + 6 + 5, Duration.ofSeconds(60));
        kafka.createTopic(defaultTopic, 3);
        kafka.createTopic(topic("orders"), 3);
        TestFeed first = open("");
        first.deliver(insert(orders, 1, "first"));
        TestFeed second = open("");

        var waiting = second.write(insert(orders, 1, "second"));

        awaitObstacle(second, Obstacle.Kind.CONNECTIONS, cluster().cluster());
        assertThat(second.sink().holdup().orElseThrow().remedy()).contains("millrace.kafka.max-connections");
        assertThat(cluster().reserved()).isEqualTo(4 + 6);
        assertThat(cluster().clients()).hasSize(2);
        assertThat(waiting).isNotDone();
        first.close();
        assertThat(waiting).succeedsWithin(TestFeed.PATIENCE);
    }

    @Test
    void closingInABlackHoleLeavesNoThreadSocketOrBean() throws Exception {
        TestFeed connected = open("");
        connected.deliver(insert(orders, 1, "a"));
        assertThat(threads()).isNotEmpty();
        blackHole();
        var lost = connected.write(insert(orders, 1, "b"));
        TestFeed neverConnected = open("");
        var neverSent = neverConnected.write(insert(orders, 1, "c"));
        await().until(() ->
                connected.obstacle().isPresent() && neverConnected.obstacle().isPresent());

        connected.close();
        neverConnected.close();

        assertThat(lost).isCompletedExceptionally();
        assertThat(neverSent).isCompletedExceptionally();
        assertThat(clusters.connections()).isEmpty();
        await().untilAsserted(() -> assertThat(threads()).isEmpty());
        assertThat(ManagementFactory.getPlatformMBeanServer().queryNames(new ObjectName("kafka.*:*"), null))
                .noneMatch(bean -> bean.toString().matches(".*millrace-(%s|admin).*".formatted(schema)));
        kafka.heal();
        await().until(() -> kafka.openSockets() == 0);
    }

    private List<String> threads() {
        return Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(name -> name.contains(schema) || name.contains("millrace-admin"))
                .toList();
    }

    private ClusterConnections cluster() {
        return clusters.connections().get(0);
    }

    private Client client(Role role) {
        return cluster().clients().stream()
                .filter(client -> client.role() == role)
                .findAny()
                .orElseThrow();
    }
}
