package dev.millrace.sink.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.change.Change;
import dev.millrace.change.Commit;
import dev.millrace.change.Origin;
import dev.millrace.change.Position;
import dev.millrace.change.RowChange;
import dev.millrace.change.SchemaChange;
import dev.millrace.codec.Decoded;
import dev.millrace.codec.Decoder;
import dev.millrace.codec.FormatContext;
import dev.millrace.codec.Formats;
import dev.millrace.config.FeedConfig;
import dev.millrace.config.Secrets;
import dev.millrace.pipeline.Rejects;
import dev.millrace.support.MockRegistry;
import dev.millrace.support.kafka.KafkaCluster;
import dev.millrace.support.mysql.Flavour;
import dev.millrace.support.mysql.MySqlServer;
import dev.millrace.support.node.EmbeddedNode;
import dev.millrace.support.node.Feed;
import dev.millrace.support.node.FeedRequest;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import reactor.core.scheduler.Schedulers;

/** A node writes a MySQL table to Kafka in each format, and the decoded records go to each target. */
class FormatsIntoSqlTest {

    private static final String UNSIGNED = "&avro-bigint-unsigned-handling-mode=string";
    private static final List<String> LOSSLESS = List.of(
            "canal-json&content-compatible=true&enum-as-label=true",
            "avro" + UNSIGNED,
            "debezium",
            "debezium-avro" + UNSIGNED);

    @Test
    void withItsLosslessOptionsEachFormatLeavesTheTargetEqualToTheSource() {
        MySqlServer source = Flavour.MARIADB.shared();
        KafkaCluster kafka = KafkaCluster.shared();
        String schema = source.newSchema("shop");
        try (var registry = MockRegistry.start();
                var node = new EmbeddedNode()) {
            var feeds = new LinkedHashMap<FeedRequest, Feed>();
            for (String protocol : LOSSLESS) {
                String id = Target.newName().replace('_', '-');
                String uri = "kafka://%s/%s?partition-num=1&protocol=%s".formatted(kafka.bootstrap(), id, protocol)
                        + (protocol.contains("avro") ? "&schema-registry=" + registry.url() : "");
                var request = new FeedRequest(id, source.sourceUri(), schema, uri, Map.of());
                feeds.put(request, node.api().create(request));
            }
            Samples.write(source, schema);

            Instant written = Instant.now();
            feeds.forEach((request, feed) -> {
                feed.awaitCheckpoint(written);
                List<Change> changes = decode(request, kafka.records(request.topicOf("sample")));
                Target.available()
                        .forEach(target -> assertThat(copy(changes, target))
                                .as("%s into %s", request.sinkUri(), target)
                                .isEqualTo(Samples.expected()));
            });
        }
    }

    private static List<String> copy(List<Change> changes, Target target) {
        try (var bench = new Bench(target)) {
            bench.rejects = Rejects.FAIL;
            bench.replica = "{\"sink\": {\"dispatchers\": [{\"matcher\": [\"*.*\"], \"target-schema\": \"%s\"}]}}"
                    .formatted(bench.schema);
            changes.forEach(bench::write);
            return Samples.read(target, bench.schema);
        }
    }

    private static List<Change> decode(FeedRequest request, List<ConsumerRecord<byte[], byte[]>> records) {
        FeedConfig config = Bench.config(request.id(), request.sourceUri(), request.sinkUri(), "{}");
        var context = new FormatContext(request.id(), new Secrets(null), Clock.systemUTC(), Schedulers.parallel());
        var changes = new ArrayList<Change>();
        try (Decoder decoder = Formats.read(config, config.sinkParameters()).decoder(context)) {
            for (var record : records) {
                var origin =
                        new Origin(record.topic(), record.partition(), record.offset(), record.key(), record.value());
                var commit = new Commit(0, Position.of(origin.toString(), ""), origin);
                Decoded decoded = decoder.decode(origin).block(Bench.LIMIT);
                if (decoded instanceof Decoded.RowEvent row) {
                    changes.add(new RowChange(row.table(), row.operation(), row.before(), row.after(), commit, 0));
                } else if (decoded instanceof Decoded.Ddl ddl) {
                    changes.add(new SchemaChange(ddl.tableName(), null, ddl.kind(), ddl.sql(), commit, 0));
                }
            }
        }
        return changes;
    }
}
