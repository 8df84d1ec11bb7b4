package dev.millrace.support.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A child process that does not outlive this JVM, even when the JVM is killed. */
final class ServerProcess {

    // The read returns when the JVM's end of the pipe closes. Ctrl-C must not end the watchdog first.
    private static final String WATCHDOG = "trap '' INT HUP; read line; kill -9 \"$1\"";

    private final Process process;
    private final Path log;

    ServerProcess(List<String> command, Path log) {
        this.log = log;
        try {
            this.process = new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(Redirect.appendTo(log.toFile()))
                    .start();
            Process watchdog =
                    new ProcessBuilder("sh", "-c", WATCHDOG, "watchdog", Long.toString(process.pid())).start();
            var unused = process.onExit().thenRun(watchdog.toHandle()::destroyForcibly);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot run " + command.get(0), e);
        }
    }

    void requireAlive() {
        if (!process.isAlive()) {
            throw failure();
        }
    }

    void awaitSuccess() {
        if (process.onExit().join().exitValue() != 0) {
            throw failure();
        }
    }

    void terminate() {
        process.destroy();
        process.onExit().join();
    }

    void kill() {
        process.destroyForcibly();
        process.onExit().join();
    }

    private IllegalStateException failure() {
        try {
            return new IllegalStateException("The server exited with status %d:%n%s"
                    .formatted(process.exitValue(), new String(Files.readAllBytes(log), UTF_8)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
