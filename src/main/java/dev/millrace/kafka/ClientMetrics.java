package dev.millrace.kafka;

import java.util.Map;
import java.util.function.IntSupplier;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;

/** Reads the counters that a Kafka client keeps about itself. */
public final class ClientMetrics {

    private ClientMetrics() {}

    /** The client's sockets, including those that are still connecting. */
    public static IntSupplier connections(Map<MetricName, ? extends Metric> metrics) {
        return counter(metrics, "connection-count");
    }

    public static IntSupplier counter(Map<MetricName, ? extends Metric> metrics, String name) {
        Metric metric = metrics.values().stream()
                .filter(candidate -> candidate.metricName().name().equals(name))
                .findFirst()
                .orElseThrow();
        return () -> ((Number) metric.metricValue()).intValue();
    }
}
