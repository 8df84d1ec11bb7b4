package dev.millrace.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A child process that does not outlive this JVM, even when the JVM is killed. */
public final class ServerProcess {

    // The read returns when the JVM's end of the pipe closes. Ctrl-C must not end the watchdog first.
    private static final String WATCHDOG = "trap '' INT HUP; read line; kill -9 \"$1\"";

    private final Process process;
    private final Path log;

    public ServerProcess(List<String> command, Path log) {
        this(new ProcessBuilder(command), log);
    }

    public ServerProcess(ProcessBuilder builder, Path log) {
        this.log = log;
        try {
            this.process = builder.redirectErrorStream(true)
                    .redirectOutput(Redirect.appendTo(log.toFile()))
                    .start();
            Process watchdog =
                    new ProcessBuilder("sh", "-c", WATCHDOG, "watchdog", Long.toString(process.pid())).start();
            var unused = process.onExit().thenRun(watchdog.toHandle()::destroyForcibly);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot run " + builder.command().get(0), e);
        }
    }

    /** The path of one of this JDK's programs, such as {@code java}. */
    public static String jdkTool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    public Process process() {
        return process;
    }

    public void requireAlive() {
        if (!process.isAlive()) {
            throw failure();
        }
    }

    public void awaitSuccess() {
        if (process.onExit().join().exitValue() != 0) {
            throw failure();
        }
    }

    public void terminate() {
        process.destroy();
        process.onExit().join();
    }

    public void kill() {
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
