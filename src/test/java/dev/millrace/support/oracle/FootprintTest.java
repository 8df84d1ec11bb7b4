package dev.millrace.support.oracle;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class FootprintTest {

    private final Footprint baseline = new Footprint(0, List.of("main"), Set.of(), 100);

    @Test
    void heapWithinTheSlackIsNoLeak() {
        assertThatCode(() -> new Footprint(0, List.of("main"), Set.of(), 110).assertBackAt(baseline, 10))
                .doesNotThrowAnyException();
    }

    @Test
    void eachKindOfLeakIsFound() {
        Map.of(
                        "Sockets", new Footprint(1, List.of("main"), Set.of(), 100),
                        "Threads", new Footprint(0, List.of("main", "feed-a-send"), Set.of(), 100),
                        "Meters", new Footprint(0, List.of("main"), Set.of("millrace_changefeed_state"), 100),
                        "Heap", new Footprint(0, List.of("main"), Set.of(), 111))
                .forEach((kind, leaky) -> assertThatThrownBy(() -> leaky.assertBackAt(baseline, 10))
                        .hasMessageStartingWith("[" + kind));
    }
}
