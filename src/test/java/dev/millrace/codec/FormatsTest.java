package dev.millrace.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.millrace.codec.avro.AvroFormat;
import dev.millrace.codec.canal.CanalFormat;
import dev.millrace.config.FeedConfig;
import dev.millrace.config.InvalidInputException;
import dev.millrace.config.Parameters;
import dev.millrace.config.ReplicaConfig;
import java.time.ZoneId;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FormatsTest {
    private static final String AVRO = "protocol=avro&schema-registry=http://127.0.0.1:1";

    @ParameterizedTest
    @CsvSource(delimiterString = "|", textBlock = """
            time-zone=UTC                                                    | parameter 'protocol' is missing
            protocol=open-protocol                                           | Open Protocol
            protocol=simple                                                  | simple protocol is not supported
            protocol=cannal-json                                             | nearest known name is 'canal-json'
            protocol=canal-json&enable-tidb-extention=true                   | nearest known name is 'enable-tidb-extension'
            protocol=canal-json&large-message-handle-option=claim-check      | Claim checks
            protocol=canal-json&large-message-handle-option=handle-key-only  | Add enable-tidb-extension=true
            protocol=canal-json&large-message-handle-compression=lz4         | compression=lz4 is not supported
            protocol=canal-json&time-zone=Mars/Olympus                       | Europe/Oslo
            protocol=avro                                                    | needs a schema registry
            protocol=avro&schema-registry=u:hunter2@r:8081                   | This is not a URI
            protocol=avro&schema-registry=ftp://u:hunter2@r                  | not an http or https URL
            protocol=avro&schema-registry=http://r&schema-registry-ca=ca.pem | not https
            protocol=avro&schema-registry=https://r&schema-registry-cert=c   | go together
            protocol=avro&schema-registry=http://r&large-message-handle-option=handle-key-only | not available with protocol=avro
            """)
    void whatCannotWorkIsRefusedByName(String query, String expected) {
        assertThat(problems(query, ReplicaConfig.DEFAULTS))
                .singleElement()
                .asString()
                .contains(expected)
                .doesNotContain("hunter2");
    }

    @Test
    void theChecksumTurnsOnWhatItNeedsAndSaysSo() {
        FeedConfig config =
                Codecs.config(AVRO + "&avro-enable-watermark=true&avro-decimal-handling-mode=STRING", Codecs.CHECKED);
        Parameters parameters = config.sinkParameters();

        var format = (AvroFormat) Formats.read(config, parameters);

        assertThat(List.of(
                        format.extension(),
                        format.watermarkMode(),
                        format.decimalAsString(),
                        format.unsignedAsString()))
                .containsOnly(true);
        assertThat(parameters.finish())
                .containsExactly(
                        "sink_uri: integrity_check_level=correctness turns on enable-tidb-extension=true.",
                        "sink_uri: integrity_check_level=correctness turns on avro-bigint-unsigned-handling-mode=string.");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "enable-tidb-extension=false",
                "avro-decimal-handling-mode=precise",
                "avro-bigint-unsigned-handling-mode=long"
            })
    void onlyAnExplicitConflictWithTheChecksumIsRefused(String conflict) {
        assertThat(problems(AVRO + "&" + conflict, Codecs.CHECKED))
                .singleElement()
                .asString()
                .contains(conflict.split("=", -1));
    }

    @Test
    void avroRefusesKeylessTables() {
        var replica = ReplicaConfig.fromDocument("{\"force_replicate\": true}");

        assertThat(problems(AVRO, replica)).singleElement().asString().contains("force_replicate is not available");
    }

    @Test
    void replicaConfigStandsInForTheUriAndUnusedOptionsAreWarnedOf() {
        var replica = ReplicaConfig.fromDocument("""
                {"sink": {"protocol": "Canal-JSON", "only_output_updated_columns": true, "schema_registry": "http://r",
                          "kafka_config": {"output_raw_change_event": true, "codec_config": {"avro_enable_watermark": false}}}}""");
        FeedConfig config = Codecs.config("time-zone=%22europe/oslo%22", replica);
        Parameters parameters = config.sinkParameters();

        var format = (CanalFormat) Formats.read(config, parameters);

        assertThat(format.changedOldOnly()).isTrue();
        assertThat(format.traits().rawUpdates()).isTrue();
        assertThat(format.zone().zone()).isEqualTo(ZoneId.of("Europe/Oslo"));
        assertThat(parameters.finish()).singleElement().asString().contains("'schema-registry' has no effect");
    }

    private static List<String> problems(String query, ReplicaConfig replica) {
        return catchThrowableOfType(InvalidInputException.class, () -> Codecs.format(query, replica))
                .problems()
                .stream()
                .map(problem -> problem.message() + " " + problem.remedy())
                .toList();
    }
}
