package dev.millrace.e2e;

import static dev.millrace.support.Waits.patiently;
import static dev.millrace.support.load.WriteLoad.HOT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.support.Repeater;
import dev.millrace.support.kafka.KafkaTap;
import dev.millrace.support.kafka.KafkaTap.Disguise;
import dev.millrace.support.load.Flow;
import dev.millrace.support.oracle.Outcome;
import dev.millrace.support.oracle.StatusWatch;
import dev.millrace.support.oracle.Timeline;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.kafka.common.protocol.ApiKeys;
import tools.jackson.databind.JsonNode;

/** Tables appear beside a hot one, each with a topic that the brokers acknowledge before they show it. */
final class ManyTables {

    /** {@code hotGap} is the longest time for which the hot table's topic did not grow. */
    record Appearance(Duration writing, Duration greatestLag, Duration hotGap, int createRequests, Outcome outcome) {}

    /** The times count from the resume. */
    record Recreation(Duration untilHotRows, Duration untilAllReady, int lookups) {}

    private static final int PARTITIONS = 2;

    private final Stage stage;
    private final KafkaTap tap;
    private final Flow flow;
    private final String hotTopic;

    ManyTables(Stage stage) {
        this.stage = stage;
        this.tap = stage.kafka.tap();
        this.flow = stage.flow(stage.request("many").with("replication-factor=2&partition-num=" + PARTITIONS));
        this.hotTopic = flow.topicOf(HOT);
        stage.load.start(Duration.ofMillis(10));
        flow.feed().awaitCaughtUp();
    }

    /** Hot rows pass rows that wait for their topic, however long that takes. */
    void hotRowsPassAWaitingTopic() {
        String topic = flow.topicOf("late");
        tap.hide(topic::equals, Disguise.UNKNOWN);
        stage.load.addTable("late");
        flow.feed().awaitWarning("topic");
        awaitHotRows();

        assertThat(stage.kafka.records(topic)).as("Records in the hidden topic").isEmpty();
        tap.reveal();
        flow.feed().awaitCaughtUp();
    }

    Appearance appear(int tables, Duration hiddenFor) {
        tap.hideNewTopics(hiddenFor);
        tap.record();
        var growth = new Growth();
        Duration writing;
        Timeline timeline;
        try (var watch = new StatusWatch(List.of(flow.feed()));
                var hot = new Repeater("hot-topic", Duration.ofMillis(100), growth::sample);
                var cache = new Repeater("topic-cache", hiddenFor.dividedBy(10), this::assertNoneCachedEarly)) {
            writing = Stage.timed(() -> IntStream.range(0, tables).forEach(n -> stage.load.addTable("cold" + n)));
            flow.feed().awaitCaughtUp();
            timeline = watch.timeline();
        }
        timeline.assertNeverFailed();
        assertThat(tap.requests(ApiKeys.INIT_PRODUCER_ID)).as("New producers").isEmpty();
        int creations = tap.requests(ApiKeys.CREATE_TOPICS).size();
        assertThat(creations).as("CreateTopics requests").isBetween(1, tables - 1);
        Outcome outcome = flow.awaitOutcome().assertGuarantees();
        assertThat(outcome.duplicates()).as("Duplicates").isZero();
        return new Appearance(writing, timeline.greatestLag(), growth.longestGap(), creations, outcome);
    }

    /** The cold topics stay leaderless until hot rows have arrived, which shows that those do not wait for them. */
    Recreation recreateSink() {
        int topics = flow.feed().topics().size();
        flow.feed().pause();
        long before = flow.feed().status().number("rows_total");
        stage.load.start(Duration.ofMillis(10));
        tap.hide(topic -> topic.startsWith(flow.topicOf("cold")), Disguise.LEADERLESS);
        tap.record();

        Instant resumed = Instant.now();
        flow.feed().resume();
        flow.feed().await("deliver hot rows", status -> status.number("rows_total") > before);
        Duration untilHotRows = Duration.between(resumed, Instant.now());
        tap.reveal();
        patiently("all topics").until(() -> readyTopics().size() == topics);
        Duration untilAllReady = Duration.between(resumed, Instant.now());

        assertThat(tap.requests(ApiKeys.CREATE_TOPICS)).isEmpty();
        // The admin client asks through Metadata where a broker is too old for DescribeTopicPartitions.
        List<KafkaTap.Request> lookups = tap.requests().stream()
                .filter(request -> request.clientId().contains("admin"))
                .filter(request ->
                        request.api() == ApiKeys.DESCRIBE_TOPIC_PARTITIONS || request.api() == ApiKeys.METADATA)
                .filter(request -> !request.topics().isEmpty())
                .toList();
        assertThat(lookups.stream()
                        .mapToInt(request -> request.topics().size())
                        .average()
                        .orElse(0))
                .as("Topics in each of %d lookups, on average", lookups.size())
                .isGreaterThan(4);
        flow.awaitOutcome().assertGuarantees();
        return new Recreation(untilHotRows, untilAllReady, lookups.size());
    }

    /** Watermarks stand still while rows wait, so what the topic gains is rows. */
    private void awaitHotRows() {
        long before = stage.kafka.recordCount(hotTopic);
        patiently("hot rows").until(() -> stage.kafka.recordCount(hotTopic) > before + 100);
    }

    /** A disguise only ever ends, so one that holds after the answer held before it too. */
    private void assertNoneCachedEarly() {
        for (JsonNode topic : readyTopics()) {
            assertThat(tap.disguiseOf(topic.required("name").asString()))
                    .as("%s", topic)
                    .isEmpty();
            assertThat(topic.required("partitions").asInt()).as("%s", topic).isEqualTo(PARTITIONS);
        }
    }

    private List<JsonNode> readyTopics() {
        return flow.feed().topics().stream()
                .filter(topic -> topic.required("state").asString().equals("ready"))
                .toList();
    }

    private final class Growth {

        private Instant lastGrown = Instant.now();
        private long records;
        private Duration longestGap = Duration.ZERO;

        void sample() {
            long now = stage.kafka.recordCount(hotTopic);
            longestGap = ObjectUtils.max(longestGap, Duration.between(lastGrown, Instant.now()));
            if (now > records) {
                records = now;
                lastGrown = Instant.now();
            }
        }

        Duration longestGap() {
            return longestGap;
        }
    }
}
