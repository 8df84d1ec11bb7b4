package dev.millrace.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.change.FeedException;
import dev.millrace.kafka.ScriptedAdmin.Call;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.NotControllerException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.ThrottlingQuotaExceededException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.test.scheduler.VirtualTimeScheduler;

class TopicFinderTest {

    private final VirtualTimeScheduler time = VirtualTimeScheduler.create();
    private final ScriptedAdmin admin = new ScriptedAdmin(time);
    private final Map<String, TopicFacts> found = new HashMap<>();
    private final List<FeedException> refusals = new ArrayList<>();
    private final List<Throwable> crashes = new ArrayList<>();
    private TopicFinder finder = finderOf(2);

    static Stream<KafkaException> permanentErrors() {
        return Stream.of(
                new TopicAuthorizationException("Authorization failed"),
                new InvalidRequestException("Bad request"),
                new InvalidConfigurationException("Unknown topic config name"),
                new InvalidReplicationFactorException("Only 1 broker is registered"),
                new InvalidTopicException("It collides"),
                new PolicyViolationException("Against the policy"));
    }

    static Stream<KafkaException> passingErrors() {
        return Stream.of(
                new NotControllerException("Moved"),
                new InvalidReplicationFactorException("Replication factor: 3 larger than available brokers: 2."),
                new InvalidReplicationFactorException("All brokers are currently fenced."));
    }

    @AfterEach
    void nothingCrashed() {
        assertThat(crashes).isEmpty();
    }

    @Test
    void aCreatedTopicIsFoundOnlyOnceEveryPartitionHasALeader() {
        admin.hidden.add("orders");
        TopicSearch search = demand("orders");
        pass(10_000);
        assertThat(found).isEmpty();
        assertThat(search.lastError()).contains("does not know");

        admin.hidden.clear();
        admin.leaderless.add("orders");
        pass(10_000);
        assertThat(found).isEmpty();
        assertThat(search.lastError()).contains("no leader");

        admin.leaderless.clear();
        pass(1_100);
        assertThat(found.get("orders").partitions()).isEqualTo(2);
        assertThat(admin.calls("create")).hasSize(1);
        assertThat(search.lastError()).isNull();
    }

    @Test
    void pollsWithADoublingDelayOfAtMostASecond() {
        finder.demand(finder.watch("orders"), false);
        pass(5_000);

        List<Call> polls = admin.calls("describe");
        assertThat(IntStream.range(1, polls.size())
                        .mapToObj(i -> polls.get(i).at() - polls.get(i - 1).at() - 10))
                .containsExactly(50L, 100L, 200L, 400L, 800L, 1_000L, 1_000L, 1_000L);
        assertThat(admin.calls("create")).isEmpty();
    }

    @Test
    void createsThousandsOfTopicsInAFewRequestsAndEachOnce() {
        names(2_000).forEach(this::demand);
        pass(1_000);

        assertThat(found).hasSize(2_000);
        assertThat(admin.calls("create")).hasSize(4);
        assertThat(admin.calls("create").stream().flatMap(call -> call.topics().stream()))
                .hasSize(2_000)
                .doesNotHaveDuplicates();
    }

    @Test
    void keepsARequestWithinTheControllersLimit() {
        finder = finderOf(400);
        names(100).forEach(this::demand);
        pass(20_000);

        assertThat(found).hasSize(100);
        assertThat(admin.calls("create")).allMatch(call -> call.topics().size() * 401 <= 10_000);
    }

    @Test
    void looksUpKnownTopicsInBatchesWithTheAwaitedOneFirst() {
        names(2_000).forEach(name -> admin.add(name, 2));
        names(2_000).forEach(finder::watch);
        pass(10);
        demand("t1999");
        pass(1_000);

        assertThat(found).hasSize(2_000);
        assertThat(admin.calls("describe")).hasSize(8);
        assertThat(admin.calls("describe").get(1).topics()).first().isEqualTo("t1999");
        assertThat(admin.calls("create")).isEmpty();
    }

    @Test
    void looksAgainOnceAMinuteAndNeverCreatesWhatHasVanished() {
        demand("orders");
        pass(1_000);
        admin.topics.clear();
        int looks = admin.calls("describe").size();

        pass(58_000);
        assertThat(admin.calls("describe")).hasSize(looks);
        pass(2_000);
        assertThat(found).isEmpty();
        demand("orders");
        pass(60_000);
        assertThat(admin.calls("create")).hasSize(1);
    }

    @ParameterizedTest
    @MethodSource("permanentErrors")
    void reportsAPermanentErrorAfterOneAttempt(KafkaException error) {
        admin.creationErrors.add(error);
        demand("orders");
        pass(30);

        assertThat(admin.calls("create")).hasSize(1);
        assertThat(refusals).singleElement().satisfies(failure -> {
            assertThat(failure.isRetriable()).isFalse();
            assertThat(failure.message()).contains("orders", error.getMessage());
        });
    }

    @ParameterizedTest
    @MethodSource("passingErrors")
    void triesAgainAfterAPassingError(KafkaException error) {
        admin.creationErrors.add(error);
        demand("orders");
        pass(1_000);

        assertThat(admin.calls("create")).hasSize(2);
        assertThat(found).containsKey("orders");
        assertThat(refusals).isEmpty();
    }

    @Test
    void findsATopicWhoseCreationTimedOut() {
        admin.creationErrors.add(new TimeoutException("Timed out"));
        demand("orders");
        pass(1_000);

        assertThat(found).containsKey("orders");
        assertThat(admin.calls("create")).hasSize(1);
    }

    @Test
    void takesATopicThatExistsButDoesNotShowAsCreated() {
        admin.add("orders", 5);
        admin.hidden.add("orders");
        demand("orders");
        pass(5_000);
        admin.hidden.clear();
        pass(1_100);

        assertThat(found.get("orders").partitions()).isEqualTo(5);
        assertThat(admin.calls("create")).hasSize(1);
    }

    @Test
    void waitsOutTheQuotaWhileLookupsGoOn() {
        admin.creationErrors.add(new ThrottlingQuotaExceededException(30_000, "Quota"));
        TopicSearch throttled = demand("orders");
        pass(100);
        admin.add("existing", 1);
        demand("existing");

        pass(29_000);
        assertThat(admin.calls("create")).hasSize(1);
        assertThat(found).containsOnlyKeys("existing");
        assertThat(throttled.lastError()).contains("quota");
        pass(3_000);
        assertThat(found).containsKey("orders");
    }

    @Test
    void anOutageLosesNoTopicAndEvenUnawaitedOnesAreFoundSoonAfterIt() {
        admin.add("before", 1);
        admin.add("during", 1);
        finder.watch("before");
        pass(100);
        admin.outage = new TimeoutException("Timed out");
        finder.watch("during");

        pass(600_000);
        assertThat(found).containsOnlyKeys("before");
        admin.outage = null;
        pass(4_100);
        assertThat(found).containsOnlyKeys("before", "during");
        assertThat(refusals).isEmpty();
    }

    private TopicSearch demand(String topic) {
        TopicSearch search = finder.watch(topic);
        finder.demand(search, true);
        return search;
    }

    private void pass(long millis) {
        time.advanceTimeBy(Duration.ofMillis(millis));
    }

    private static Stream<String> names(int count) {
        return IntStream.range(0, count).mapToObj(number -> "t" + number);
    }

    private TopicFinder finderOf(int partitions) {
        var shape = new NewTopics(partitions, Optional.empty(), Map.of());
        return new TopicFinder("k:9092", admin, shape, time, new TopicFinder.Listener() {
            @Override
            public void visible(List<TopicFacts> topics) {
                topics.forEach(topic -> found.put(topic.name(), topic));
            }

            @Override
            public void invisible(String topic) {
                found.remove(topic);
            }

            @Override
            public void refused(String topic, FeedException failure) {
                refusals.add(failure);
            }

            @Override
            public void crashed(Throwable error) {
                crashes.add(error);
            }
        });
    }
}
