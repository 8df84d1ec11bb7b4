package dev.millrace.api;

import static dev.millrace.api.Client.faultyFields;
import static dev.millrace.support.node.Api.FEEDS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.change.Tso;
import dev.millrace.support.kafka.KafkaCluster;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The ways to say where a feed starts, ends and goes on. */
class ResumeTest extends OnSharedNode {

    @Test
    void skipDropsTheOneRowThatIsOverItsTopicsLimit() {
        sql("CREATE TABLE parcel (id INT PRIMARY KEY, note MEDIUMTEXT)");
        create(request().put("sink_uri", kafkaUri() + "&topic-config.max.message.bytes=20000"));
        sql("INSERT INTO parcel VALUES (1, 'small'), (2, REPEAT('x', 50000)), (3, 'small')");

        JsonNode error = feed.awaitState("failed").json().required("last_error");
        assertThat(error.required("code").asString()).isEqualTo("CDC:ErrMessageTooLarge");
        assertThat(error.required("table").asString()).isEqualTo(schema + ".parcel");
        assertThat(error.required("key").asString()).contains("2");
        assertThat(feed.status().number("rows_total")).isZero();
        assertThat(faultyFields(CLIENT.post(path + "/resume", "{\"skip\": \"gtid:9-9-9\"}")))
                .containsExactly("skip");

        resume(Map.of("skip", error.required("position").asString()));

        assertThat(feed.awaitCaughtUp().number("skipped_total")).isEqualTo(1);
        assertThat(deliveredIds().stream().distinct()).containsExactly("1", "3");
    }

    @Test
    void overwritePositionPassesAKeylessTableThatAppearedLater() {
        sql("CREATE TABLE parcel (id INT PRIMARY KEY)");
        create(request().put("sink_uri", kafkaUri()));
        sql("CREATE TABLE keyless (id INT)", "INSERT INTO keyless VALUES (1)", "INSERT INTO parcel VALUES (2)");

        JsonNode error = feed.awaitState("failed").json().required("last_error");
        assertThat(error.required("code").asString()).isEqualTo("CDC:ErrTableIneligible");
        assertThat(error.required("table").asString()).isEqualTo(schema + ".keyless");
        assertThat(CLIENT.get(FEEDS).ok().at("/items/0/error")).isEqualTo(error);

        resume(Map.of("overwrite_position", "now"));
        sql("INSERT INTO parcel VALUES (3)");

        assertThat(feed.awaitCaughtUp().json().has("last_error")).isFalse();
        assertThat(deliveredIds()).containsExactly("3");
    }

    @Test
    void anEarlierPositionOrTimeReplaysTheRows() {
        sql("CREATE TABLE parcel (id INT PRIMARY KEY)");
        JsonNode plan = CLIENT.post(FEEDS + "?dry_run=true", request()).ok();
        String position = plan.required("start_position").asString();
        sql("INSERT INTO parcel VALUES (1)");
        create(request().put("start_position", position));
        awaitRows(1);

        feed.pause();
        resume(Map.of("overwrite_position", position));
        awaitRows(2);

        feed.pause();
        long before = plan.required("start_ts").asLong() - Tso.ofMillis(1000);
        resume(Map.of("overwrite_checkpoint_ts", before, "adopt_partitions", true));
        awaitRows(3);
    }

    @Test
    void aFeedFinishesAtItsTargetAndGoesOnOnceThatIsRemoved() {
        sql("CREATE TABLE parcel (id INT PRIMARY KEY)");
        long start = create(request()).required("start_ts").asLong();
        feed.pause();
        sql("INSERT INTO parcel VALUES (1)");
        long target = Math.max(start, Tso.ofMillis(System.currentTimeMillis())) + Tso.ofMillis(1000);
        CLIENT.send("PUT", path, "{\"target_ts\": " + target + "}").ok();
        feed.resume();

        var finished = feed.awaitState("finished");
        sql("INSERT INTO parcel VALUES (2)");
        assertThat(finished.number("checkpoint_ts")).isEqualTo(target);
        assertThat(finished.number("rows_total")).isEqualTo(1);
        assertThat(CLIENT.get(FEEDS).ok().required("items")).isEmpty();
        assertThat(storedIds()).containsExactly(id);

        CLIENT.send("PUT", path, "{\"target_ts\": 0}").ok();
        feed.resume();
        awaitRows(2);
    }

    private void resume(Map<String, ?> how) {
        CLIENT.api().send("POST", path + "/resume", how).ok();
    }

    private List<String> deliveredIds() {
        return KafkaCluster.shared().records(id).stream()
                .map(record -> JsonMapper.shared().readTree(new String(record.value(), UTF_8)))
                .filter(message -> !message.required("isDdl").asBoolean())
                .map(message -> message.at("/data/0/id").asString())
                .toList();
    }
}
