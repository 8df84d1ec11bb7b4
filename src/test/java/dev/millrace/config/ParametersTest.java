package dev.millrace.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.entry;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ParametersTest {

    @Test
    void readsTypedValuesInAnyLetterCase() {
        var parameters = of("on=TRUE&count=+7&wait=1m&mode=Verify_CA&topic-config.retention.ms=5", Map.of());

        assertThat(parameters.flag("on")).contains(true);
        assertThat(parameters.number("count", 1, 7)).contains(7L);
        assertThat(parameters.duration("wait")).contains(Duration.ofMinutes(1));
        assertThat(parameters.choice("mode", List.of("verify-ca"))).contains("verify-ca");
        assertThat(parameters.withPrefix("topic-config.")).containsExactly(entry("retention.ms", "5"));
        assertThat(parameters.finish()).isEmpty();
    }

    @Test
    void theUriWinsOverFallbacksUnlessItsValueIsEmpty() {
        var parameters = of("a=false&b=&c=", Map.of("a", "true", "b", "fallback", "unasked", "x"));

        assertThat(parameters.flag("a")).contains(false);
        assertThat(parameters.text("b")).contains("fallback");
        assertThat(parameters.text("c")).isEmpty();
        assertThat(parameters.finish()).isEmpty();
    }

    @Test
    void everyProblemIsReportedAtOnce() {
        var parameters = of("count=9223372036854775808&low=0&wait=10&on=maybe&partiton-num=1&password=pw1", Map.of());
        parameters.number("count", 1, Long.MAX_VALUE);
        parameters.number("low", 1, 2);
        parameters.duration("wait");
        parameters.flag("on");
        parameters.text("partition-num");
        parameters.parsed("password", "another", text -> Optional.empty());

        var refusal = catchThrowableOfType(InvalidInputException.class, parameters::finish);

        assertThat(refusal.problems())
                .hasSize(6)
                .allMatch(problem -> problem.field().equals("sink_uri"));
        assertThat(refusal.problems().get(5).remedy()).contains("'partition-num'");
        assertThat(refusal).hasMessageNotContaining("pw1");
    }

    @Test
    void anIgnoredParameterWarnsOnlyWhenGiven() {
        var parameters = of("kafka-version=2.4.0", Map.of());
        parameters.ignore("kafka-version", "it is detected");
        parameters.ignore("max-retry", "there is no limit");

        assertThat(parameters.finish())
                .containsExactly("sink_uri: The parameter 'kafka-version' has no effect: it is detected.");
    }

    private static Parameters of(String query, Map<String, String> fallbacks) {
        return new Parameters(ConnectorUri.parse(UriField.SINK, "kafka://k/t?" + query), fallbacks);
    }
}
