package dev.millrace.support.postgres;

import dev.millrace.support.mysql.SqlServer;
import dev.millrace.support.mysql.SqlSession;
import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;

/** A real PostgreSQL on loopback, tuned for speed over durability. It is removed when closed or when the JVM exits. */
public final class PostgresServer implements SqlServer, AutoCloseable {

    public static final String HOST = "127.0.0.1";
    public static final String DATABASE = "postgres";
    /** Has every privilege, and logs in with its password as every user but {@code postgres} does. */
    public static final String ADMIN_USER = "admin";

    public static final String ADMIN_PASSWORD = UUID.randomUUID().toString();

    private static final AtomicInteger NAMES = new AtomicInteger();
    private static final String LOGINS = """
            host all postgres 127.0.0.1/32 trust
            host all all 127.0.0.1/32 scram-sha-256
            """;

    private static PostgresServer shared;

    private final EmbeddedPostgres server;

    private PostgresServer(EmbeddedPostgres server) {
        this.server = server;
    }

    /** The one server that this JVM's tests share. Work in a {@linkplain #newSchema schema of your own}. */
    public static synchronized PostgresServer shared() {
        if (shared == null) {
            shared = start(Map.of());
        }
        return shared;
    }

    /** A private server with further settings, for the caller to close. */
    public static PostgresServer start(Map<String, String> settings) {
        var builder = EmbeddedPostgres.builder()
                .setPGStartupWait(Duration.ofMinutes(2))
                .setLocaleConfig("locale", "C")
                .setServerConfig("listen_addresses", HOST)
                .setServerConfig("wal_level", "logical")
                .setDataDirectoryCustomizer(PostgresServer::requirePasswords);
        settings.forEach(builder::setServerConfig);
        try {
            EmbeddedPostgres server = builder.start();
            try (var session = new SqlSession(server.getPostgresDatabase().getConnection())) {
                session.execute("CREATE ROLE %s SUPERUSER LOGIN PASSWORD '%s'".formatted(ADMIN_USER, ADMIN_PASSWORD));
            }
            return new PostgresServer(server);
        } catch (IOException | SQLException e) {
            throw new IllegalStateException("PostgreSQL did not start", e);
        }
    }

    public int port() {
        return server.getPort();
    }

    /** A feed's URI for the administrator. */
    public String uri() {
        return uri(port());
    }

    /** The URI of a proxy in front of this server. */
    public String uri(int proxyPort) {
        return "postgres://%s:%s@%s:%d/%s".formatted(ADMIN_USER, ADMIN_PASSWORD, HOST, proxyPort, DATABASE);
    }

    /** A JDBC connection as the administrator. */
    public Connection connect() throws SQLException {
        return DriverManager.getConnection(
                "jdbc:postgresql://%s:%d/%s".formatted(HOST, port(), DATABASE), "postgres", "");
    }

    /** A session in UTC. */
    @Override
    public SqlSession session() {
        try {
            return new SqlSession(connect()).execute("SET TIME ZONE 'UTC'");
        } catch (SQLException e) {
            throw new IllegalStateException("Cannot connect to " + this, e);
        }
    }

    /** Creates a schema that no other test uses, such as {@code shop_pg7}, and returns its name. */
    public String newSchema(String prefix) {
        String name = prefix + "_pg" + NAMES.incrementAndGet();
        execute("CREATE SCHEMA \"" + name + "\"");
        return name;
    }

    @Override
    public void close() {
        try {
            server.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public String toString() {
        return "PostgreSQL:" + port();
    }

    private static void requirePasswords(File dataDirectory) {
        try {
            Files.writeString(Path.of(dataDirectory.getPath(), "pg_hba.conf"), LOGINS);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
