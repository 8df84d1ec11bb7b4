package dev.millrace.support.kafka;

import dev.millrace.support.ServerProcess;
import java.nio.file.Path;
import java.util.List;

/** Class paths for {@link ClusterPlan#asProcesses}. */
public final class KafkaReleases {

    private KafkaReleases() {}

    /** The release that the tests are built with. */
    public static String current() {
        return System.getProperty("java.class.path");
    }

    /** Has Maven copy another release into {@code target}, apart from the versions that this build manages. */
    public static String fetch(String version) {
        Path directory = Path.of("target", "kafka-" + version).toAbsolutePath();
        List<String> maven = List.of(
                "./mvnw",
                "--batch-mode",
                "--file=src/test/kafka-release/pom.xml",
                "-Dkafka.version=" + version,
                "-DoutputDirectory=" + directory,
                "dependency:copy-dependencies");
        new ServerProcess(maven, Path.of(directory + ".log")).awaitSuccess();
        return directory + "/*";
    }
}
