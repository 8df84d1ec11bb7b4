package dev.millrace.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.millrace.config.ReplicaConfig.ColumnSelector;
import dev.millrace.config.ReplicaConfig.Dispatcher;
import dev.millrace.config.ReplicaConfig.EventFilter;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.io.ClassPathResource;

class TomlDocumentTest {

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTicdcFileIsReadAsItIs(boolean savedOnWindows) throws IOException {
        String text = new ClassPathResource("ticdc/changefeed.toml").getContentAsString(UTF_8);
        var document =
                ReplicaDocument.read(TomlDocument.parse(savedOnWindows ? "\uFEFF" + text.replace("\n", "\r\n") : text)
                        .tree());
        ReplicaConfig config = document.config();

        assertThat(document.problems()).isEmpty();
        assertThat(config.memoryQuota()).isEqualTo(64L << 20);
        assertThat(config.stuckDuration()).isEqualTo(Duration.ofMinutes(90));
        assertThat(config.filter())
                .isEqualTo(new ReplicaConfig.Filter(
                        List.of("shop.*", "!shop.tmp_*"),
                        true,
                        ReplicaConfig.Keyless.FAIL,
                        List.of(new EventFilter(List.of("shop.audit"), List.of("delete"), List.of("^drop")))));
        assertThat(config.dispatchers())
                .containsExactly(
                        new Dispatcher(
                                List.of("shop.parcel"), "cdc_{schema}_{table}", "index-value", "tracking", List.of()),
                        new Dispatcher(List.of("*.*"), "", "ts", "", List.of()));
        assertThat(config.columnSelectors())
                .containsExactly(new ColumnSelector(List.of("shop.customer"), List.of("*", "!email")));
        assertThat(config.integrity()).isEqualTo(new ReplicaConfig.Integrity(false, true));
        assertThat(config.sinkDefaults())
                .containsOnly(
                        entry("protocol", "canal-json"),
                        entry("partition-num", "2"),
                        entry("enable-tidb-extension", "true"));
        assertThat(config.document()).doesNotContain("pulsar-key");
    }

    @Test
    void eachProblemGetsItsLine() {
        var file = TomlDocument.parse("""
                case-sensitve = true

                [sink]
                dispatchers = [
                  {matcher = ['a.*']},
                  {matcher = ['b.*'], dispatcher = ['ts']},
                ]
                [sink.kafka-config]
                partition-num = "two"
                """);

        assertThat(ReplicaDocument.read(file.tree()).problems())
                .map(file::locate)
                .extracting(Problem::message)
                .containsExactlyInAnyOrder(
                        "Line 1: The name 'case-sensitve' is unknown.",
                        "Line 6: 'partition' cannot have this value.",
                        "Line 9: 'partition_num' cannot have this value.");
    }

    @Test
    void aSyntaxErrorGivesItsPlaceAndNotItsText() {
        assertThatThrownBy(() -> TomlDocument.parse("[sink.kafka-config]\nsasl-password = hunter2\n"))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("Line 2, column 17")
                .hasMessageNotContaining("hunter2");
        assertThatThrownBy(() -> TomlDocument.parse("[sink]\n[sink]\n")).hasMessageContaining("defined twice");
    }

    @Test
    void deepNestingIsRefused() {
        for (String text : List.of("a = " + "[".repeat(50_000), "a" + ".a".repeat(20_000) + " = 1")) {
            assertThatThrownBy(() -> TomlDocument.parse(text)).isInstanceOf(InvalidInputException.class);
        }
    }
}
