package dev.millrace.interop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.support.ServerProcess;
import dev.millrace.support.mysql.MySqlServer;
import dev.millrace.support.node.EmbeddedNode;
import dev.millrace.support.node.Feed;
import dev.millrace.support.node.Node;
import dev.millrace.support.registry.ApicurioRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Both Avro protocols through a real registry, read by Confluent's JavaScript client. */
class RegistryInterop {

    private static ApicurioRegistry registry;
    private static Node node;

    @TempDir
    private Path directory;

    @BeforeAll
    static void start() {
        registry = new ApicurioRegistry(Peers.installed("registry/target/registry-runner.jar"), Peers.log("registry"));
        node = new EmbeddedNode();
    }

    @AfterAll
    static void stop() {
        try (ApicurioRegistry unused = registry) {
            node.close();
        }
    }

    @BeforeEach
    void demandWhatConfluentsRegistryDemands() {
        registry.setCompatibility("BACKWARD");
    }

    @Test
    void debeziumsAvroSaysWhatItsJsonSays() throws IOException {
        String schema = Peers.createAllTypes();
        Feed avro = feed("as-avro", schema, "debezium-avro");
        Feed json = feed("as-json", schema, "debezium&debezium-disable-schema=true");
        Peers.writeAllTypes(schema);
        avro.awaitCaughtUp();
        json.awaitCaughtUp();

        List<ConsumerRecord<byte[], byte[]>> plain = all(json, schema);
        List<String> expected = parts(plain)
                .map(part -> JsonMapper.shared().readTree(part.getValue()))
                .map(RegistryInterop::values)
                .toList();
        assertThat(expected).hasSizeGreaterThan(60);
        assertThat(decode(all(avro, schema)).stream().map(RegistryInterop::values))
                .containsExactlyInAnyOrderElementsOf(expected);
    }

    @Test
    void ticdcsAvroHoldsWhatWasWritten() throws IOException {
        String schema = Peers.createAllTypes();
        Feed feed = feed("flat", schema, "avro&enable-tidb-extension=true&avro-bigint-unsigned-handling-mode=string");
        Peers.writeAllTypes(schema);
        feed.awaitCaughtUp();

        assertThat(decode(all(feed, schema)).stream().map(JsonNode::toString).collect(Collectors.joining("\n")))
                .contains(
                        "{\"id\":1,\"flag\":1,\"i8\":127,\"u8\":255,\"i16\":32767,\"u16\":65535,\"i24\":8388607,",
                        "\"u32\":4294967295,\"i64\":9223372036854775807,\"u64\":\"18446744073709551615\",",
                        "\"money\":\"BfXg/w==\"",
                        "\"b12\":\"CgE=\"",
                        "\"c\":\"ab\",\"v\":\"né 😀 \",\"western\":\"5€ né\"",
                        "\"b\":\"qwDNAAAA\"",
                        "\"size\":\"x,l\",\"tags\":\"a,c d\"",
                        "\"d\":\"1000-01-01\",\"y\":1901,\"t0\":\"-700:00:00\",\"t3\":\"-00:00:02.500\"",
                        "{\"id\":2,\"qty\":null,\"n\":-3,",
                        "{\"Key_Col\":2,\"gr__e\":2,\"net_\":3,\"added\":5,\"_tidb_op\":\"c\",\"_tidb_commit_ts\":");
    }

    @Test
    void everyRowHasItsChecksum() throws IOException {
        String schema = Peers.createAllTypes();
        Feed feed = feed(Peers.CHECKED, schema, "avro");
        Peers.writeAllTypes(schema);
        Peers.mysql()
                .execute(
                        "USE " + schema,
                        "CREATE TABLE known (id INT PRIMARY KEY, name TEXT, unset INT, fee DECIMAL(8,2))",
                        "INSERT INTO known VALUES (7, 'Ada', NULL, 12.5)");
        feed.awaitCaughtUp();

        // The CRC-32 of the four values, as TiCDC's consumers compute it.
        assertThat(decode(all(feed, schema)).stream()
                        .filter(record -> record.has("_tidb_op"))
                        .map(row -> row.path("_tidb_row_level_checksum").asString("")))
                .hasSizeGreaterThan(20)
                .allMatch(checksum -> checksum.matches("[0-9]+"))
                .contains("4096804205");
    }

    @ParameterizedTest
    @CsvSource({"avro, _, /note", "debezium-avro, ., /after/note"})
    void anIncompatibleSchemaFailsTheFeedUntilItIsAllowed(String protocol, String separator, String note)
            throws IOException {
        MySqlServer mysql = Peers.mysql();
        String schema = mysql.newSchema("shop");
        mysql.execute("CREATE TABLE " + schema + ".t (id INT PRIMARY KEY, note VARCHAR(9))");
        Feed feed = feed("refused-" + protocol, schema, protocol);
        mysql.execute("USE " + schema, "INSERT INTO t VALUES (1, '5')");
        feed.awaitCaughtUp();
        mysql.execute("USE " + schema, "ALTER TABLE t MODIFY note INT", "UPDATE t SET note = 6");

        String subject = String.join(separator, feed.id(), schema, "t") + "-value";
        assertThat(feed.awaitState("failed").json().toString())
                .contains(
                        "CDC:ErrAvroSchemaAPIError",
                        subject,
                        "column 'note' changed from nullable string to nullable int");

        registry.setCompatibility("NONE");
        feed.resume();
        feed.awaitCaughtUp();
        assertThat(decode(all(feed, schema)).stream()
                        .map(record -> record.at(note))
                        .filter(JsonNode::isValueNode)
                        .map(JsonNode::toString))
                .containsExactly("\"5\"", "6");
    }

    private static Feed feed(String id, String schema, String protocol) {
        String parameters = "protocol=" + protocol + "&schema-registry=" + registry.url();
        return Peers.feed(node, id, Peers.mysql(), schema, parameters, Map.of());
    }

    private static List<ConsumerRecord<byte[], byte[]>> all(Feed feed, String schema) {
        return Peers.records(feed.id(), schema).values().stream()
                .flatMap(List::stream)
                .toList();
    }

    /** Each key and value that is not null, with its topic. */
    private static Stream<Map.Entry<String, byte[]>> parts(List<ConsumerRecord<byte[], byte[]>> records) {
        return records.stream()
                .flatMap(record -> Stream.of(record.key(), record.value())
                        .filter(Objects::nonNull)
                        .map(bytes -> Map.entry(record.topic(), bytes)));
    }

    private List<JsonNode> decode(List<ConsumerRecord<byte[], byte[]>> records) throws IOException {
        Path input = Files.write(
                directory.resolve("records"),
                parts(records)
                        .map(part -> part.getKey() + " " + Base64.getEncoder().encodeToString(part.getValue()))
                        .toList());
        Path output = directory.resolve("decoded");
        var client =
                new ProcessBuilder("node", Peers.installed("client/decode.js").toString(), registry.url());
        new ServerProcess(client.redirectInput(input.toFile()), output).awaitSuccess();
        return Files.readAllLines(output).stream()
                .map(JsonMapper.shared()::readTree)
                .toList();
    }

    /**
     * The values of a key or an event in order, without its times and the feed's name. Avro respells some fields' names,
     * and JavaScript widens a float, so numbers that are not exact are compared at a float's precision.
     */
    private static String values(JsonNode json) {
        if (json instanceof ObjectNode struct) {
            return struct.remove(List.of("name", "ts_ms", "ts_us", "ts_ns"))
                    .valueStream()
                    .map(RegistryInterop::values)
                    .collect(Collectors.joining(", ", "(", ")"));
        }
        return json.isNumber() ? exactOrFloat(json) : json.toString();
    }

    private static String exactOrFloat(JsonNode number) {
        boolean exact = number.canConvertToExactIntegral() && number.canConvertToLong();
        return exact ? Long.toString(number.longValue()) : "%.5e".formatted(number.asDouble());
    }
}
