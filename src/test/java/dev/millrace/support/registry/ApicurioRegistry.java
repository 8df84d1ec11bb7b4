package dev.millrace.support.registry;

import dev.millrace.support.ServerProcess;
import dev.millrace.support.Waits;
import dev.millrace.support.node.Api;
import dev.millrace.support.node.JarNode;
import dev.millrace.support.proxy.Ports;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Map;

/** A real schema registry, in memory and on loopback, as the {@code interop} profile assembles it. */
public final class ApicurioRegistry implements AutoCloseable {

    private static final String CONFLUENT_API = "/apis/ccompat/v6";

    private final Api api;
    private final ServerProcess process;

    public ApicurioRegistry(Path jar, Path log) {
        int port = Ports.free();
        var command = new ProcessBuilder(
                ServerProcess.jdkTool("java"),
                JarNode.QUICK_START,
                "-Dquarkus.http.host=127.0.0.1",
                // Its in-memory database deadlocks for good when two schemas are registered at once.
                "-Dquarkus.thread-pool.max-threads=1",
                "-Dquarkus.log.category.\"io.apicurio\".level=WARN",
                "-jar",
                jar.toString());
        command.environment().put("HTTP_PORT", Integer.toString(port));
        this.api = new Api(port);
        this.process = new ServerProcess(command, log);
        Waits.patiently("the registry")
                .ignoreException(UncheckedIOException.class)
                .until(() -> {
                    process.requireAlive();
                    return api.get(CONFLUENT_API + "/subjects").status() == 200;
                });
    }

    public String url() {
        return api.address() + CONFLUENT_API;
    }

    /** For all subjects: this release cannot exempt a single one. At first it is {@code NONE}. */
    public void setCompatibility(String level) {
        api.send("PUT", CONFLUENT_API + "/config", Map.of("compatibility", level))
                .ok();
    }

    @Override
    public void close() {
        process.kill();
    }
}
