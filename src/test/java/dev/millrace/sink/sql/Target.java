package dev.millrace.sink.sql;

import static java.util.stream.Collectors.joining;

import dev.millrace.support.mysql.Flavour;
import dev.millrace.support.mysql.MySqlServer;
import dev.millrace.support.mysql.SqlSession;
import dev.millrace.support.postgres.PostgresServer;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** The shared servers as targets. Tests write SQL with double-quoted names for all of them. */
enum Target {
    POSTGRES(null),
    MARIADB(Flavour.MARIADB),
    MYSQL(Flavour.MYSQL);

    private static final AtomicInteger SCHEMAS = new AtomicInteger();

    private final Flavour flavour;

    Target(Flavour flavour) {
        this.flavour = flavour;
    }

    static Stream<Target> available() {
        return Stream.of(values()).filter(target -> target.flavour == null || target.flavour.isAvailable());
    }

    /** A name that no schema has yet. */
    static String newName() {
        return "sink_" + SCHEMAS.incrementAndGet();
    }

    int port() {
        return flavour == null
                ? PostgresServer.shared().port()
                : flavour.shared().port();
    }

    String uri() {
        return uri(port());
    }

    String uri(int port) {
        return flavour == null
                ? PostgresServer.shared().uri(port)
                : uri(MySqlServer.ADMIN_USER, MySqlServer.ADMIN_PASSWORD, port);
    }

    String uri(String user, String password, int port) {
        return pick("postgres://%s:%s@127.0.0.1:%d/postgres", "mysql://%s:%s@127.0.0.1:%d/")
                .formatted(user, password, port);
    }

    <T> T pick(T postgres, T mysql) {
        return flavour == null ? postgres : mysql;
    }

    SqlSession session() {
        return flavour == null
                ? PostgresServer.shared().session()
                : flavour.shared().session().execute("SET sql_mode = 'ANSI_QUOTES', time_zone = '+00:00'");
    }

    /** Each row as its values with a bar between them. */
    List<String> rows(String sql) {
        try (SqlSession session = session()) {
            return session.query(sql).stream()
                    .map(row -> row.stream().map(String::valueOf).collect(joining("|")))
                    .toList();
        }
    }

    void execute(String... statements) {
        try (SqlSession session = session()) {
            session.execute(statements);
        }
    }
}
