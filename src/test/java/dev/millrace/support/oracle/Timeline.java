package dev.millrace.support.oracle;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/** Answers of the status route over time, with the measures behind Isolation and Visible. */
public record Timeline(List<Sample> samples) {

    /**
     * One answer, received {@code at}. The ages are by the observer's clock, so a frozen status cannot look healthy.
     *
     * @param waitingOn the kind of {@code waiting_on}, or empty
     */
    public record Sample(
            String feed,
            Instant at,
            Duration latency,
            String state,
            String waitingOn,
            Instant tick,
            Instant checkpoint,
            boolean probesUp) {}

    public Timeline {
        assertThat(samples).as("Status samples").isNotEmpty();
    }

    public Timeline of(String feed) {
        return where(sample -> sample.feed().equals(feed));
    }

    public Timeline where(Predicate<Sample> condition) {
        return new Timeline(samples.stream().filter(condition).toList());
    }

    public void assertNeverFailed() {
        assertThat(samples.stream()
                        .filter(sample -> sample.state().equals("failed"))
                        .findFirst())
                .as("A failed feed")
                .isEmpty();
    }

    public void assertProbesUp() {
        assertThat(samples.stream().filter(sample -> !sample.probesUp()).findFirst())
                .as("A probe that was down")
                .isEmpty();
    }

    public Duration oldestTick() {
        return percentile(100, sample -> Duration.between(sample.tick(), sample.at()));
    }

    public Duration greatestLag() {
        return percentile(100, sample -> Duration.between(sample.checkpoint(), sample.at()));
    }

    public Duration latencyP99() {
        return percentile(99, Sample::latency);
    }

    /** How long after the fault the last feed showed {@code warning} with this cause. */
    public Duration untilAllWarn(Instant fault, String waitingOn) {
        return untilAll(
                "warn about the " + waitingOn,
                fault,
                sample -> sample.state().equals("warning") && sample.waitingOn().equals(waitingOn));
    }

    /** How long after the healing the last feed's checkpoint had moved from where it stood then. */
    public Duration untilAllMove(Instant healing) {
        var stuckAt = samples.stream()
                .filter(sample -> sample.at().isBefore(healing))
                .collect(toMap(Sample::feed, Sample::checkpoint, (earlier, later) -> later));
        return untilAll("move", healing, sample -> sample.checkpoint().isAfter(stuckAt.get(sample.feed())));
    }

    private Duration untilAll(String what, Instant start, Predicate<Sample> condition) {
        return samples.stream()
                .map(Sample::feed)
                .distinct()
                .map(feed -> of(feed).samples.stream()
                        .filter(sample -> sample.at().isAfter(start) && condition.test(sample))
                        .findFirst()
                        .orElseThrow(() -> new AssertionError("Feed " + feed + " was never seen to " + what)))
                .map(sample -> Duration.between(start, sample.at()))
                .max(Comparator.naturalOrder())
                .orElseThrow();
    }

    private Duration percentile(int percent, Function<Sample, Duration> measure) {
        List<Duration> sorted = samples.stream().map(measure).sorted().toList();
        return sorted.get((sorted.size() * percent + 99) / 100 - 1);
    }
}
