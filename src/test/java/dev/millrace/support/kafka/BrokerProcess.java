package dev.millrace.support.kafka;

import dev.millrace.support.ServerProcess;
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
    private ServerProcess server;

    BrokerProcess(String classPath, String clusterId, Properties settings) {
        this.classPath = classPath;
        this.settingsFile = Path.of(settings.getProperty("log.dirs") + ".properties");
        try (Writer writer = Files.newBufferedWriter(settingsFile)) {
            settings.store(writer, null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server = java("kafka.tools.StorageTool", "format", "--cluster-id=" + clusterId, "--config");
        server.awaitSuccess();
    }

    @Override
    public synchronized void start() {
        if (!server.process().isAlive()) {
            server = java("kafka.Kafka");
        }
    }

    @Override
    public synchronized void stop() {
        server.terminate();
    }

    @Override
    public synchronized void kill() {
        server.kill();
    }

    private ServerProcess java(String... mainClassAndArguments) {
        var command = new ArrayList<>(List.of(ServerProcess.jdkTool("java"), "-Xmx1g", "-cp", classPath));
        command.addAll(List.of(mainClassAndArguments));
        command.add(settingsFile.toString());
        return new ServerProcess(command, Path.of(settingsFile + ".log"));
    }
}
