package dev.millrace.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {

    @ParameterizedTest
    @CsvSource({
        "0, PT0S",
        "500ms, PT0.5S",
        "1.5s, PT1.5S",
        ".5m, PT30S",
        "1h30m0s, PT1H30M",
        "' 1H 30 M ', PT1H30M",
        "2us, PT0.000002S",
        "2µs, PT0.000002S",
        "2μs, PT0.000002S",
        "7ns, PT0.000000007S"
    })
    void readsGoNotation(String text, Duration meant) {
        assertThat(Durations.parse(text)).contains(meant);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "10", "s", "-1s", "1d", "1s1", "1,5s", "10min", "9999999999h"})
    void refusesTheRest(String text) {
        assertThat(Durations.parse(text)).isEmpty();
    }
}
