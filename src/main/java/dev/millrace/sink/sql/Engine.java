package dev.millrace.sink.sql;

import static dev.millrace.jdbc.Identifiers.backquote;
import static dev.millrace.jdbc.Identifiers.doubleQuote;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.change.TableName;
import dev.millrace.config.ConnectorUri;
import dev.millrace.jdbc.Login;
import dev.millrace.jdbc.MySqlConnections;
import dev.millrace.jdbc.PostgresConnections;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.util.DigestUtils;

/** The two families of server, and what is known of each without a connection. */
enum Engine {
    POSTGRES(5432) {
        private static final int MAX_NAME_BYTES = 63;
        private static final Set<String> SYSTEM_COLUMNS = Set.of("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid");

        @Override
        List<String> schemes() {
            return List.of("postgres", "postgresql");
        }

        @Override
        Connection connect(Login login, String database) throws SQLException {
            return PostgresConnections.open(login, database);
        }

        @Override
        Dialect dialect(Session session) throws SQLException {
            return PostgresDialect.open(session);
        }

        @Override
        String quote(String name) {
            return doubleQuote(name);
        }

        @Override
        boolean isShortEnough(String name) {
            return name.getBytes(UTF_8).length <= MAX_NAME_BYTES;
        }

        @Override
        String columnName(String name) {
            return SYSTEM_COLUMNS.contains(name) ? name + "_" : name(name);
        }
    },
    MYSQL(3306) {
        private static final int MAX_NAME_CHARACTERS = 64;

        @Override
        List<String> schemes() {
            return List.of("mysql", "mariadb");
        }

        @Override
        Connection connect(Login login, String database) throws SQLException {
            return MySqlConnections.open(login);
        }

        @Override
        Dialect dialect(Session session) throws SQLException {
            return MySqlDialect.open(session);
        }

        @Override
        String quote(String name) {
            return backquote(name);
        }

        @Override
        boolean isShortEnough(String name) {
            return name.length() <= MAX_NAME_CHARACTERS;
        }

        @Override
        String columnName(String name) {
            return name(name);
        }
    };

    private static final int HASH_DIGITS = 12;
    private static final int MAX_KEPT_CHARACTERS = 64;

    private final int defaultPort;

    Engine(int defaultPort) {
        this.defaultPort = defaultPort;
    }

    static Optional<Engine> of(ConnectorUri uri) {
        return Stream.of(values())
                .filter(engine -> engine.schemes().contains(uri.scheme()))
                .findFirst();
    }

    abstract List<String> schemes();

    abstract Connection connect(Login login, String database) throws SQLException;

    /** Sets the session up for writing. */
    abstract Dialect dialect(Session session) throws SQLException;

    abstract String quote(String name);

    abstract boolean isShortEnough(String name);

    abstract String columnName(String name);

    int defaultPort() {
        return defaultPort;
    }

    String quote(TableName name) {
        return quote(name.schema()) + "." + quote(name.table());
    }

    /** A name that is too long ends in a hash of the whole, as cutting alone would merge names that begin alike. */
    String name(String name) {
        if (isShortEnough(name)) {
            return name;
        }
        String hash = "_" + DigestUtils.md5DigestAsHex(name.getBytes(UTF_8)).substring(0, HASH_DIGITS);
        int[] characters = name.codePoints().limit(MAX_KEPT_CHARACTERS).toArray();
        int kept = characters.length;
        while (!isShortEnough(new String(characters, 0, kept) + hash)) {
            kept--;
        }
        return new String(characters, 0, kept) + hash;
    }
}
