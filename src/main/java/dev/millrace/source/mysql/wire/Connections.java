package dev.millrace.source.mysql.wire;

import dev.millrace.jdbc.Login;
import dev.millrace.jdbc.MySqlConnections;
import dev.millrace.pipeline.FeedThreads;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens the connections of one reader or one inspection. Closing it, from any thread, ends the reads on them all. */
public final class Connections implements AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(Connections.class);

    private final String feedId;
    private final Supplier<Login> logins;
    private final Duration readDeadline;
    private final IntConsumer counter;
    // Each open connection, with a way to end it that does not block.
    private final Map<AutoCloseable, Runnable> open = new ConcurrentHashMap<>();
    private volatile boolean closed;

    /** {@code counter} is told 1 for each connection that opens, and -1 when it closes. */
    public Connections(String feedId, Supplier<Login> logins, Duration readDeadline, IntConsumer counter) {
        this.feedId = feedId;
        this.logins = logins;
        this.readDeadline = readDeadline;
        this.counter = counter;
    }

    public Duration readDeadline() {
        return readDeadline;
    }

    public Session session() throws IOException {
        Login login = logins.get();
        var socket = new Socket();
        register(socket, () -> end(socket));
        try {
            var session = new Session(socket, login, () -> release(socket));
            session.readDeadline(readDeadline);
            return session;
        } catch (IOException | RuntimeException e) {
            release(socket);
            throw e;
        }
    }

    /** A connection for the catalogue, to be given back with {@link #release}. */
    public Connection jdbc() throws IOException, SQLException {
        Connection connection = MySqlConnections.open(logins.get());
        // The driver's abort talks to the server, so it gets a thread.
        register(
                connection,
                () -> FeedThreads.factory(feedId, "abort")
                        .newThread(() -> end(() -> connection.abort(Runnable::run)))
                        .start());
        connection.setNetworkTimeout(Runnable::run, (int) readDeadline.toMillis());
        return connection;
    }

    public void release(AutoCloseable connection) {
        if (open.remove(connection) != null) {
            end(connection);
            counter.accept(-1);
        }
    }

    @Override
    public void close() {
        closed = true;
        for (AutoCloseable connection : List.copyOf(open.keySet())) {
            Runnable abort = open.remove(connection);
            if (abort != null) {
                abort.run();
                counter.accept(-1);
            }
        }
    }

    private void register(AutoCloseable connection, Runnable abort) throws IOException {
        counter.accept(1);
        open.put(connection, abort);
        if (closed) {
            release(connection);
            throw new SocketException("Cancelled");
        }
    }

    private static void end(AutoCloseable connection) {
        try {
            connection.close();
        } catch (Exception e) {
            log.warn("A connection to the source did not close cleanly", e);
        }
    }
}
