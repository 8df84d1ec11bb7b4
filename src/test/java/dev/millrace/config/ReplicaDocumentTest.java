package dev.millrace.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import java.io.IOException;
import java.time.Duration;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.core.io.ClassPathResource;
import tools.jackson.databind.json.JsonMapper;

class ReplicaDocumentTest {

    @Test
    void nothingGivenMeansTheDefaults() {
        assertThat(ReplicaConfig.fromDocument("{}")).isEqualTo(ReplicaConfig.DEFAULTS);
    }

    @Test
    void aConfigWithAllOfTicdcsDefaultsIsAccepted() throws IOException {
        var document = read(new ClassPathResource("ticdc/defaults.json").getContentAsString(UTF_8));

        assertThat(document.problems()).isEmpty();
        assertThat(document.config().filter()).isEqualTo(ReplicaConfig.DEFAULTS.filter());
        assertThat(document.config().stuckDuration()).isEqualTo(Duration.ofMinutes(30));
        assertThat(String.join("\n", document.warnings()))
                .contains("replica_config.mounter.worker_num", "replica_config.scheduler.force_split")
                .doesNotContain("bdr_mode", "case_sensitive");
        assertThat(ReplicaConfig.fromDocument(document.config().document())).isEqualTo(document.config());
    }

    @Test
    void sinkSettingsBecomeDefaultsOfUriParameters() {
        var config = read("""
                {"Sink": {"protocol": " avro ", "debezium": {"output_old_value": "False"}, "kafka-config": {
                  "partition_num": "2", "replication_factor": 3.0, "sasl_password": " pw ", "sasl_oauth_scopes": ["a", "b"],
                  "codec_config": {"avro_enable_watermark": true},
                  "large_message_handle": {"large_message_handle_option": "handle-key-only"}}}}""").config();

        assertThat(config.sinkDefaults())
                .containsOnly(
                        entry("protocol", "avro"),
                        entry("debezium-output-old-value", "false"),
                        entry("partition-num", "2"),
                        entry("replication-factor", "3"),
                        entry("sasl-password", " pw "),
                        entry("sasl-oauth-scopes", "a,b"),
                        entry("avro-enable-watermark", "true"),
                        entry("large-message-handle-option", "handle-key-only"));
    }

    @ParameterizedTest
    @CsvSource({"false, false, FAIL", "false, true, IGNORE", "true, false, REPLICATE", "true, true, REPLICATE"})
    void keylessTablesFollowBothFlags(boolean force, boolean ignore, ReplicaConfig.Keyless keyless) {
        var document = read("{\"force_replicate\": %s, \"ignore_ineligible_table\": %s}".formatted(force, ignore));

        assertThat(document.config().filter().keyless()).isEqualTo(keyless);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"filtr": {}}                                    | filtr                           | 'filter'
            {"memory-qouta": 1}                              | memory-qouta                    | 'memory-quota'
            {"duration": 1}                                  | duration                        | _stuck_duration'
            {"dispatchers": []}                              | dispatchers                     | 'sink.dispatchers'
            {"filter.rules": ["a.*"]}                        | filter.rules                    | Nest it
            {"sink": {"dispatchers": [{}, {"topik": "t"}]}}  | sink.dispatchers[1].topik       | 'topic'
            {"scheduler": {"force_spilt": true}}             | scheduler.force_spilt           | 'force_split'
            {"mysql://u:hunter2@db": 1}                      | (not shown)                     | nearest
            {"memory_quota": 1, "memory-quota": 2}           | memory_quota                    | once
            {"memory_quota": -1}                             | memory_quota                    | whole number
            {"memory_quota": 1.5}                            | memory_quota                    | whole number
            {"memory_quota": 18446744073709551615}           | memory_quota                    | whole number
            {"case_sensitive": "hunter2"}                    | case_sensitive                  | true or false
            {"changefeed_error_stuck_duration": 30}          | changefeed_error_stuck_duration | "30m"
            {"filter": {"rules": "a.*"}}                     | filter.rules                    | list
            {"filter": {"rules": [null]}}                    | filter.rules                    | list
            {"filter": ["a.*"]}                              | filter                          | [table]
            {"sink": {"dispatchers": {"topic": "t"}}}        | sink.dispatchers                | [[table]]
            {"sink": {"dispatchers": [null]}}                | sink.dispatchers[0]             | [table]
            {"integrity": {"integrity_check_level": "on"}}   | integrity.integrity_check_level | none or correctness
            {"bdr_mode": true}                               | bdr_mode                        | TiDB
            {"enable_old_value": false}                      | enable_old_value                | always
            {"filter": {"ignore_txn_start_ts": [1]}}         | filter.ignore_txn_start_ts      | skip
            """)
    void aProblemNamesItsFieldAndRemedy(String json, String field, String remedy) {
        assertThat(read(json).problems()).singleElement().satisfies(problem -> {
            assertThat(problem.field()).isEqualTo("replica_config." + field);
            assertThat(problem.remedy()).contains(remedy);
            assertThat(problem.toString()).doesNotContain("hunter2");
        });
    }

    @Test
    void everyProblemIsReportedAtOnce() {
        String json = """
                {"integrity": {"integrity_check_level": "Correctness"},
                 "filter": {"event_filters": [{"matcher": ["*.*"], "ignore_insert_value_expr": "id > 1"}]},
                 "sink": {"column_selectors": [{"matcher": ["*.*"], "columns": ["id"]}],
                   "dispatchers": [{"matcher": ["*.*"], "topc": "copy"}],
                   "kafka_config": {"glue_schema_registry_config": {"region": "eu-west-1"}}}}""";

        assertThat(read(json).problems())
                .extracting(Problem::field)
                .containsExactly(
                        "replica_config.filter.event_filters[0].ignore_insert_value_expr",
                        "replica_config.sink.dispatchers[0].topc",
                        "replica_config.sink.kafka_config.glue_schema_registry_config.region");
        assertThatThrownBy(() -> ReplicaConfig.fromDocument(json)).isInstanceOf(InvalidInputException.class);
    }

    @Test
    void theListOfProblemsIsBounded() {
        String json = IntStream.range(0, 5000)
                .mapToObj("\"name%d\": 1"::formatted)
                .collect(Collectors.joining(",", "{", "}"));

        assertThat(read(json).problems()).hasSize(100);
    }

    @Test
    void whatIsShownHoldsTheDefaultsAndNoSecret() {
        var document = read("""
                {"consistent": {"storage": "s3://b?secret-access-key=hunter2"},
                 "sink": {"schema_registry": "https://me:hunter2@reg", "pulsar_config": {"basic-password": "hunter2"},
                   "kafka_config": {"sasl_password": "hunter2", "sasl_oauth_client_secret": "secret(oauth)"}}}""");

        assertThat(document.shown().toString())
                .contains("https://me:xxxxx@reg", "secret(oauth)", "\"rules\":[\"*.*\"]", "\"case_sensitive\":false")
                .doesNotContain("hunter2");
        assertThat(document.config().toString() + document.warnings()).doesNotContain("hunter2");
    }

    static ReplicaDocument read(String json) {
        return ReplicaDocument.read(JsonMapper.shared().readTree(json));
    }
}
