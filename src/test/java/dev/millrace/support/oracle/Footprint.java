package dev.millrace.support.oracle;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.support.node.JarNode;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * What a node holds, for Bounded.
 *
 * @param sockets to sources and brokers, counted at their proxies
 * @param threads by name, without the JVM's own and the pools of fixed size, which start their threads on demand
 * @param meters the series that name a feed, a cluster or a Kafka client
 * @param heapBytes after a full collection
 */
public record Footprint(int sockets, List<String> threads, Set<String> meters, long heapBytes) {

    private static final Pattern JAVA_THREAD = Pattern.compile("\"(.+)\" #\\d+ .*");
    private static final Pattern FIXED_POOL =
            Pattern.compile("(C[12] CompilerThread|reactor-http-|parallel-|boundedElastic-|ForkJoinPool).*");

    public static Footprint of(JarNode node, int sockets) {
        List<String> threads = node.diagnose("Thread.print")
                .flatMap(line -> JAVA_THREAD.matcher(line).results())
                .map(match -> match.group(1))
                .filter(FIXED_POOL.asMatchPredicate().negate())
                .sorted()
                .toList();
        assertThat(threads).as("The node's threads").isNotEmpty();
        Set<String> meters = node.api()
                .get("/actuator/prometheus")
                .body()
                .lines()
                .filter(line -> line.startsWith("millrace_") || line.startsWith("kafka_"))
                .map(line -> line.substring(0, line.lastIndexOf(' ')))
                .collect(toSet());
        long heap = node.diagnose("GC.class_histogram")
                .filter(line -> line.startsWith("Total"))
                .mapToLong(line -> Long.parseLong(line.substring(line.lastIndexOf(' ') + 1)))
                .findFirst()
                .orElseThrow();
        return new Footprint(sockets, threads, meters, heap);
    }

    /** The heap gets some slack, as classes load and caches fill for a long time. */
    public void assertBackAt(Footprint baseline, long heapSlackBytes) {
        assertThat(sockets).as("Sockets").isLessThanOrEqualTo(baseline.sockets);
        assertThat(threads)
                .as("Threads, against %s", baseline.threads)
                .hasSizeLessThanOrEqualTo(baseline.threads.size());
        assertThat(baseline.meters).as("Meters").containsAll(meters);
        assertThat(heapBytes).as("Heap").isLessThanOrEqualTo(baseline.heapBytes + heapSlackBytes);
    }

    @Override
    public String toString() {
        return "%d sockets, %d threads, %d meters, %.1f MB of heap"
                .formatted(sockets, threads.size(), meters.size(), heapBytes / 1e6);
    }
}
