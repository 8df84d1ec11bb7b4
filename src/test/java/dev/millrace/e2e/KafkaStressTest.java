package dev.millrace.e2e;

import dev.millrace.support.kafka.KafkaCluster;
import dev.millrace.support.mysql.Flavour;
import dev.millrace.support.node.EmbeddedNode;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The scenarios of {@link KafkaStressSoak} at a small size. They check orderings and counts, and no times. */
class KafkaStressTest {

    private static final Duration IDLE_TIME = Duration.ofSeconds(2);

    private static KafkaCluster kafka;
    private static EmbeddedNode node;

    @AutoClose
    private final Stage stage = new Stage(node, Flavour.MARIADB.shared(), kafka);

    @BeforeAll
    static void start() {
        // A restarted broker may have to wait for its former session to lapse, by default for 9 s.
        kafka = KafkaCluster.of(3)
                .proxied()
                .authorizing()
                .setting("broker.heartbeat.interval.ms", "300")
                .setting("broker.session.timeout.ms", "3000")
                .start();
        node = new EmbeddedNode(
                "--millrace.kafka.idle-timeout=" + IDLE_TIME, "--millrace.kafka.heartbeat-interval=500ms");
    }

    @AfterAll
    static void stop() {
        node.close();
        kafka.close();
    }

    @Test
    void newTopicsThatLagNeitherRestartTheSinkNorHoldUpAHotTable() {
        var scenario = new ManyTables(stage);
        scenario.hotRowsPassAWaitingTopic();
        scenario.appear(60, Duration.ofSeconds(2));
        scenario.recreateSink();
    }

    @Test
    void feedsThatLoseTheirClusterWarnAndRecoverWhileAnotherFlows() {
        Outage.run(stage, 3, Duration.ZERO);
    }

    @Test
    void aLostBrokerAndARollingRestartLoseNothing() {
        BrokerFaults.cutKillAndRoll(stage);
    }

    @Test
    void aDeniedCreationFailsTheFeedAfterOneAttempt() {
        BrokerFaults.denyCreation(stage);
    }

    @Test
    void anInvalidCreationFailsTheFeedAfterOneAttempt() {
        BrokerFaults.collideNames(stage);
    }

    @Test
    void idleConnectionsCloseAndTheApiCountsTheRest() {
        OneLeader.run(stage, IDLE_TIME);
    }
}
