package dev.millrace;

import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.DurationUnit;
import org.springframework.util.unit.DataSize;

/** The node's own {@code millrace.*} settings. */
@ConfigurationProperties("millrace")
record NodeSettings(
        @DefaultValue("./millrace-data") String dataDir,
        @DefaultValue("20GB") DataSize spillLimit,
        @Nullable String secretsDir,
        @Nullable DataSize memoryBudget,

        @DefaultValue("20s") @DurationUnit(ChronoUnit.SECONDS)
        Duration shutdownTimeout) {

    private static final DataSize LEAST_BUDGET = DataSize.ofMegabytes(1);

    NodeSettings {
        long heap = Runtime.getRuntime().maxMemory();
        if (memoryBudget != null && (memoryBudget.compareTo(LEAST_BUDGET) < 0 || memoryBudget.toBytes() > heap / 2)) {
            throw new IllegalArgumentException(
                    "millrace.memory-budget must lie between 1MB and half the heap, %dMB. Give it with its unit."
                            .formatted(DataSize.ofBytes(heap / 2).toMegabytes()));
        }
        if (spillLimit.isNegative() || shutdownTimeout.isNegative()) {
            throw new IllegalArgumentException(
                    "millrace.spill-limit and millrace.shutdown-timeout cannot be negative.");
        }
    }

    long memoryBudgetBytes() {
        return memoryBudget == null ? Runtime.getRuntime().maxMemory() / 4 : memoryBudget.toBytes();
    }

    @Nullable
    Path secretsPath() {
        return secretsDir == null || secretsDir.isBlank() ? null : Path.of(secretsDir);
    }
}
