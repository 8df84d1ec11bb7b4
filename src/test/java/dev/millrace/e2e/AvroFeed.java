package dev.millrace.e2e;

import static dev.millrace.support.Waits.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.support.MockRegistry;
import dev.millrace.support.Repeater;
import dev.millrace.support.kafka.KafkaCluster;
import dev.millrace.support.kafka.TopicReader;
import dev.millrace.support.mysql.MySqlServer;
import dev.millrace.support.mysql.SqlSession;
import dev.millrace.support.node.Api;
import dev.millrace.support.node.Feed;
import dev.millrace.support.node.Node;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** An Avro feed with checksums and watermarks, one topic for each of many tables, beside a hot table. */
final class AvroFeed implements AutoCloseable {
    private static final String COLUMNS =
            "(id BIGINT UNSIGNED PRIMARY KEY, note VARCHAR(20), fee DECIMAL(8,2) DEFAULT 1.5, size ENUM('s','m'),"
                    + " weight FLOAT, made TIMESTAMP(3) NULL)";
    private static final int HOT_KEYS = 50;

    private final MockRegistry registry = MockRegistry.start();
    private final KafkaCluster kafka;
    private final MySqlServer mysql;
    private final String schema;
    private final List<String> tables = new ArrayList<>();
    private final SqlSession session;
    private final SqlSession hotSession;
    private final Feed feed;
    private final Repeater hotWrites;
    private long hotStep;

    AvroFeed(Node node, MySqlServer mysql, KafkaCluster kafka) {
        this.kafka = kafka;
        this.mysql = mysql;
        this.schema = mysql.newSchema("avro");
        this.session = mysql.session().execute("USE " + schema, "SET time_zone = '+00:00'");
        this.hotSession = mysql.session().execute("USE " + schema);
        create("hot");
        this.feed = new Feed(node.api(), schema.replace('_', '-'));
        // On a busy machine a new JVM may not reach Kafka within the time that a create allows.
        JsonNode created = patiently("the feed's creation")
                .until(
                        () -> node.api().send("POST", Api.FEEDS, request()),
                        reply -> !reply.body().contains("has not answered yet"))
                .ok();
        assertThat(created.required("warnings").toString())
                .contains(
                        "enable-tidb-extension=true",
                        "avro-decimal-handling-mode=string",
                        "avro-bigint-unsigned-handling-mode=string");
        this.hotWrites = new Repeater("hot-table", Duration.ofMillis(10), this::writeHotRow);
    }

    void addTables(int count) {
        for (int n = 0; n < count; n++) {
            create("cold" + n);
            insert("cold" + n, 1);
        }
        feed.awaitCaughtUp();
    }

    void addColumn() {
        session.execute(
                "ALTER TABLE hot ADD COLUMN `9lives` INT DEFAULT 7 FIRST",
                "UPDATE hot SET `9lives` = NULL WHERE id % 2 = 0");
        feed.awaitCaughtUp();
        assertThat(registry.versions(topic("hot") + "-value")).hasSize(2);
        assertThat(registry.versions(topic("hot") + "-key")).hasSize(1);
    }

    /** Returns how long the feed took to show the outage. */
    Duration loseRegistry() {
        registry.failWith(503);
        session.execute("ALTER TABLE cold0 ADD COLUMN more TEXT");
        insert("cold0", 2);
        Duration untilWarning = Stage.timed(() -> feed.await(
                "warn of the registry",
                status -> status.state().equals("warning") && status.waitingOn().equals("registry")));
        // Watermarks stand still while a row waits, so what the topic gains is rows.
        long before = kafka.recordCount(topic("hot"));
        patiently("hot rows").until(() -> kafka.recordCount(topic("hot")) > before + HOT_KEYS);
        assertThat(kafka.records(topic("cold0")))
                .filteredOn(record -> record.key() != null)
                .as("Rows of the waiting table")
                .hasSize(1);
        return untilWarning;
    }

    void regainRegistry() {
        registry.heal();
        feed.awaitCaughtUp();
        feed.awaitState("normal");
    }

    void assertNothingWasReplayed() {
        assertThat(read(List.of("hot", "cold0")).duplicates()).as("Duplicates").isZero();
    }

    void changeIncompatiblyAndResume() {
        String subject = topic("cold1") + "-value";
        session.execute("ALTER TABLE cold1 MODIFY note INT");
        insert("cold1", 2);
        assertThat(feed.awaitState("failed").json().toString())
                .contains(subject, "column 'note' changed from nullable string to nullable int");
        registry.allowAnyChange(subject);
        feed.resume();
        feed.awaitCaughtUp();
    }

    /** Replaying the topics gives the tables as they are. Returns the number of checksums that were verified. */
    long verify() {
        hotWrites.close();
        feed.awaitCaughtUp();
        AvroReplica replica = read(tables);
        for (String table : tables) {
            assertThat(replica.rowsOf(table))
                    .as(table)
                    .containsExactlyInAnyOrderElementsOf(session.query(
                            "SELECT id, note, fee, size + 0, CAST(weight AS CHAR), CAST(made AS CHAR) FROM " + table));
        }
        assertThat(replica.values("hot", "9lives"))
                .containsExactlyInAnyOrderElementsOf(session.query("SELECT `9lives` FROM hot"));
        assertThat(replica.statements()).contains("ALTER TABLE cold1 MODIFY note INT");
        assertThat(replica.watermarks()).as("Watermarks").isPositive();
        assertThat(kafka.describe(topic("cold0")).partitions())
                .hasSize(2)
                .allMatch(partition -> partition.replicas().size() == 2);
        return replica.checksums();
    }

    @Override
    public void close() {
        try (registry;
                session;
                hotSession;
                hotWrites) {
            feed.delete();
        }
    }

    private Map<String, Object> request() {
        String sink =
                "kafka://%s/%s?protocol=avro&schema-registry=%s&partition-num=2&replication-factor=2&avro-enable-watermark=true"
                        .formatted(kafka.bootstrap(), feed.id(), registry.url());
        var config = Map.of(
                "filter", Map.of("rules", List.of(schema + ".*")),
                "integrity", Map.of("integrity_check_level", "correctness"),
                "sink",
                        Map.of(
                                "dispatchers",
                                List.of(Map.of("matcher", List.of("*.*"), "topic", "tidb_{schema}_{table}"))));
        return Map.of(
                "changefeed_id",
                feed.id(),
                "source_uri",
                mysql.sourceUri(),
                "sink_uri",
                sink,
                "replica_config",
                config);
    }

    private AvroReplica read(List<String> names) {
        var replica = new AvroReplica(registry);
        try (replica;
                TopicReader reader =
                        kafka.reader(names.stream().map(this::topic).toList())) {
            reader.drain(replica::apply);
        }
        return replica;
    }

    private void create(String table) {
        session.execute("CREATE TABLE " + table + COLUMNS);
        tables.add(table);
    }

    private void insert(String table, int n) {
        session.execute(
                "INSERT INTO %s (id, note, fee, size, weight, made) VALUES (18446744073709551615 - %d, '%d', NULL, 'm', 0.1, NOW(3))"
                        .formatted(table, n, n));
    }

    private void writeHotRow() {
        long step = hotStep++;
        long key = step % HOT_KEYS;
        if (step % 7 == 6) {
            hotSession.update("DELETE FROM hot WHERE id = ?", key);
        } else {
            hotSession.update(
                    "INSERT INTO hot (id, note, size, made) VALUES (?, ?, 's', NOW(3)) ON DUPLICATE KEY UPDATE note = VALUES(note), fee = fee + 1",
                    key,
                    "é" + step);
        }
    }

    private String topic(String table) {
        return "tidb_" + schema + "_" + table;
    }
}
