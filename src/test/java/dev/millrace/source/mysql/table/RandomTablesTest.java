package dev.millrace.source.mysql.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.change.Operation;
import dev.millrace.change.Table;
import dev.millrace.source.mysql.table.RandomTables.Change;
import dev.millrace.support.kafka.KafkaCluster;
import dev.millrace.support.mysql.Flavour;
import dev.millrace.support.mysql.MySqlServer;
import dev.millrace.support.mysql.OnEachFlavour;
import dev.millrace.support.node.EmbeddedNode;
import dev.millrace.support.node.Feed;
import dev.millrace.support.node.FeedRequest;
import java.util.List;
import java.util.TimeZone;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Random tables of every type, from a server at +05:45 through a node in Denver. {@code -Dtables=N} makes more. */
class RandomTablesTest {

    private static final int TABLES = Integer.getInteger("tables", 8);
    private static final TimeZone USUAL_ZONE = TimeZone.getDefault();

    private static EmbeddedNode node;

    @BeforeAll
    static void startNode() {
        TimeZone.setDefault(TimeZone.getTimeZone("America/Denver"));
        node = new EmbeddedNode();
    }

    @AfterAll
    static void stopNode() {
        TimeZone.setDefault(USUAL_ZONE);
        node.close();
    }

    @OnEachFlavour
    void whatArrivesInKafkaEqualsTheServersSelect(Flavour flavour) {
        MySqlServer server = flavour.shared();
        KafkaCluster kafka = KafkaCluster.shared();
        try (var capture = new Capture(server)) {
            var request = FeedRequest.of("random", server.sourceUri(), capture.schema, kafka.bootstrap())
                    .with("partition-num=1");
            Feed feed = node.api().create(request);
            List<Change> selected = new RandomTables(capture.session, flavour).write(TABLES);
            feed.awaitCaughtUp();
            feed.delete();

            List<Change> arrived = selected.stream()
                    .map(change -> request.topicOf(change.table()))
                    .distinct()
                    .flatMap(topic -> kafka.records(topic).stream())
                    .map(record -> JsonMapper.shared().readTree(record.value()))
                    .filter(message -> message.path("data").isArray())
                    .map(RandomTablesTest::change)
                    .toList();
            assertThat(arrived).hasSameSizeAs(selected);
            for (int index = 0; index < selected.size(); index++) {
                assertThat(arrived.get(index))
                        .as("seed %d", RandomTables.SEED)
                        .usingRecursiveComparison()
                        .isEqualTo(selected.get(index));
            }

            List<Table> logged = capture.rows().stream()
                    .map(Capture.Decoded::table)
                    .distinct()
                    .toList();
            assertThat(capture.listed()).containsExactlyInAnyOrderElementsOf(logged);
        }
    }

    private static Change change(JsonNode message) {
        String table = message.required("table").asString();
        Operation operation = Operation.valueOf(message.required("type").asString());
        List<String> data = values(message.required("data"));
        return switch (operation) {
            case INSERT -> new Change(table, operation, null, data);
            case UPDATE -> new Change(table, operation, values(message.required("old")), data);
            case DELETE -> new Change(table, operation, data, null);
        };
    }

    private static List<String> values(JsonNode image) {
        return image.required(0).valueStream().map(JsonNode::stringValue).toList();
    }
}
