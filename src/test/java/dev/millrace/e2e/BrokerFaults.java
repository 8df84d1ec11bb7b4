package dev.millrace.e2e;

import static dev.millrace.support.load.WriteLoad.HOT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.support.kafka.KafkaCluster;
import dev.millrace.support.load.Flow;
import dev.millrace.support.oracle.Outcome;
import dev.millrace.support.oracle.StatusWatch;
import dev.millrace.support.oracle.Timeline;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.protocol.ApiKeys;
import tools.jackson.databind.JsonNode;

/** Brokers that go away, and brokers that say no. */
final class BrokerFaults {

    record Survival(Duration greatestLag, Outcome outcome) {}

    private BrokerFaults() {}

    /** Under load one broker of three is cut off, another is killed, and then all three restart in turn. */
    static Survival cutKillAndRoll(Stage stage) {
        KafkaCluster kafka = stage.kafka;
        Flow flow = stage.flow(stage.request("rolling")
                .with("partition-num=6&replication-factor=3&topic-config.min.insync.replicas=2"));
        String topic = flow.topicOf(HOT);
        stage.load.start(Duration.ofMillis(10));
        flow.feed().awaitCaughtUp();
        StatusWatch watch = stage.keep(new StatusWatch(List.of(flow.feed())));

        // The broker stays a leader, since the others still reach it. Its partitions can only wait.
        kafka.proxy(0).drop();
        flow.feed().awaitWarning("broker");
        kafka.proxy(0).heal();

        kafka.kill(1);
        flow.feed().awaitCaughtUp();
        kafka.start(1);

        for (int broker = 0; broker < 3; broker++) {
            kafka.awaitReplicasInSync(topic);
            kafka.stop(broker);
            kafka.start(broker);
        }
        Outcome outcome = flow.awaitOutcome().assertGuarantees();
        Timeline timeline = watch.timeline();
        timeline.assertNeverFailed();
        return new Survival(timeline.greatestLag(), outcome);
    }

    /** Returns the time from the table's creation to the failure. */
    static Duration denyCreation(Stage stage) {
        Flow flow = stage.flow(stage.request("denied"));
        stage.kafka.deny(flow.topicOf("new_one"), AclOperation.CREATE);
        Duration untilFailed = assertFailsAfterOneAttempt(stage, flow, "Grant");

        stage.kafka.allowAll(flow.topicOf("new_one"));
        flow.feed().resume();
        flow.awaitOutcome().assertGuarantees();
        return untilFailed;
    }

    /** Kafka refuses a name that differs from an existing one only by a dot for an underscore. */
    static Duration collideNames(Stage stage) {
        Flow flow = stage.flow(stage.request("invalid"));
        stage.kafka.createTopic(flow.topicOf("new.one"), 1);
        return assertFailsAfterOneAttempt(stage, flow, "dispatcher");
    }

    private static Duration assertFailsAfterOneAttempt(Stage stage, Flow flow, String remedy) {
        String topic = flow.topicOf("new_one");
        stage.kafka.tap().record();
        Duration untilFailed = Stage.timed(() -> {
            stage.load.addTable("new_one");
            flow.feed().awaitState("failed");
        });

        JsonNode error = flow.feed().status().json().required("last_error");
        assertThat(error.required("message").asString()).contains(topic);
        assertThat(error.required("remedy").asString()).contains(remedy);
        assertThat(stage.kafka.tap().requests(ApiKeys.CREATE_TOPICS))
                .filteredOn(request -> request.topics().contains(topic))
                .hasSize(1);
        return untilFailed;
    }
}
