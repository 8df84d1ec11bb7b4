package dev.millrace.source.mysql;

import dev.millrace.source.mysql.server.Server;
import dev.millrace.source.mysql.table.Queries;
import dev.millrace.source.mysql.wire.Connections;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The two connections on which a reader asks questions while its own carries the log: one for the server's clock, one
 * for the catalogue. Each opens when needed and closes after a short rest, before a server or a firewall drops it. The
 * first is renewed as often even while in use, so that it shows which server the address leads to now.
 */
final class SideConnections implements Queries, AutoCloseable {

    private static final long REST_NANOS = Duration.ofSeconds(5).toNanos();

    private final Connections connections;
    private final Failures failures;
    private @Nullable Server server;
    private long serverOpened;
    private @Nullable Connection catalogue;
    private long catalogueUsed;

    SideConnections(Connections connections, Failures failures) {
        this.connections = connections;
        this.failures = failures;
    }

    Server server() throws IOException {
        closeRested();
        if (server == null) {
            server = Server.of(connections.session());
            serverOpened = System.nanoTime();
        }
        return server;
    }

    @Override
    public <T> T run(Work<T> work) {
        closeRested();
        try {
            if (catalogue == null) {
                catalogue = connections.jdbc();
            }
            return work.apply(catalogue);
        } catch (IOException | SQLException e) {
            throw failures.classify(e);
        } finally {
            catalogueUsed = System.nanoTime();
        }
    }

    void closeRested() {
        long now = System.nanoTime();
        if (now - serverOpened > REST_NANOS) {
            closeServer();
        }
        if (now - catalogueUsed > REST_NANOS) {
            closeCatalogue();
        }
    }

    @Override
    public void close() {
        closeServer();
        closeCatalogue();
    }

    private void closeServer() {
        if (server != null) {
            server.session().close();
            server = null;
        }
    }

    private void closeCatalogue() {
        if (catalogue != null) {
            connections.release(catalogue);
            catalogue = null;
        }
    }
}
