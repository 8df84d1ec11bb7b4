package dev.millrace.support.kafka;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;

/** A KRaft broker and controller as a process of its own, of whichever release is on the given class path. */
final class BrokerProcess implements Broker {

    private final String classPath;
    private final Path settingsFile;
    private final Path output;
    private Process process;

    BrokerProcess(String classPath, String clusterId, Properties settings) {
        this.classPath = classPath;
        this.settingsFile = Path.of(settings.getProperty("log.dirs") + ".properties");
        this.output = Path.of(settings.getProperty("log.dirs") + ".out");
        try {
            try (Writer writer = Files.newBufferedWriter(settingsFile)) {
                settings.store(writer, null);
            }
            Process format = java("kafka.tools.StorageTool", "format", "--cluster-id=" + clusterId, "--config");
            if (format.onExit().join().exitValue() != 0) {
                throw new IllegalStateException("Kafka did not format its directory:\n" + Files.readString(output));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public synchronized void start() {
        if (process == null || !process.isAlive()) {
            process = java("kafka.Kafka");
        }
    }

    @Override
    public synchronized void stop() {
        if (process != null) {
            process.destroy();
            process.onExit().join();
        }
    }

    @Override
    public synchronized void kill() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }

    private Process java(String... mainClassAndArguments) {
        var command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-Xmx1g", "-cp", classPath));
        command.addAll(List.of(mainClassAndArguments));
        command.add(settingsFile.toString());
        try {
            return new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(output.toFile())
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
