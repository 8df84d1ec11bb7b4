package dev.millrace.sink.sql;

import dev.millrace.change.Obstacle;
import dev.millrace.config.ConnectorUri;
import dev.millrace.config.FeedConfig;
import dev.millrace.config.Parameters;
import dev.millrace.config.ReplicaConfig;
import dev.millrace.config.Secrets;
import dev.millrace.jdbc.DatabaseSettings;
import dev.millrace.jdbc.Login;
import dev.millrace.jdbc.Plug;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * What a feed's definition means to this sink.
 *
 * @param database empty for MySQL, where a connection reaches every schema
 */
record SqlSettings(
        FeedConfig config,
        Engine engine,
        DatabaseSettings server,
        String database,
        boolean allowDestructiveDdl,
        Duration readTimeout,
        List<String> warnings) {

    private static final Duration DEFAULT_READ_TIMEOUT = Duration.ofSeconds(15);
    private static final Duration MIN_READ_TIMEOUT = Session.LOCK_WAIT.plusSeconds(1);
    private static final Duration MAX_READ_TIMEOUT = Duration.ofDays(1);

    /** Throws {@link InvalidInputException} with every problem of the URI. */
    static SqlSettings read(FeedConfig config) {
        ConnectorUri uri = config.sink();
        Engine engine = Engine.of(uri).orElseThrow();
        var parameters = new Parameters(uri);
        var server = DatabaseSettings.read(uri, parameters, engine.defaultPort());
        boolean destructive = parameters.flag("allow-destructive-ddl").orElse(false);
        Duration readTimeout = parameters.duration("read-timeout").orElse(DEFAULT_READ_TIMEOUT);
        if (readTimeout.compareTo(MIN_READ_TIMEOUT) < 0 || readTimeout.compareTo(MAX_READ_TIMEOUT) > 0) {
            parameters.problem(
                    "'read-timeout' is out of range.",
                    "Set it to between %ds and 24h.".formatted(MIN_READ_TIMEOUT.toSeconds()));
        }
        checkPath(engine, uri, parameters);
        readTiCdcParameters(parameters);
        if (!config.replica().sinkDefaults().isEmpty()
                || config.replica().dispatchers().stream().anyMatch(SqlSettings::routesRecords)) {
            parameters.warn("The settings of replica_config for formats, topics and partitions have no effect on a"
                    + " SQL sink.");
        }
        return new SqlSettings(config, engine, server, uri.path(), destructive, readTimeout, parameters.finish());
    }

    Obstacle obstacle() {
        return new Obstacle(Obstacle.Kind.TARGET, server.host().toString());
    }

    /** Blocks. The connection is in a transaction from its first statement on. */
    Dialect connect(Secrets secrets, Plug plug) throws SQLException {
        Login login = server.login(secrets);
        var session = new Session(plug.connect(() -> engine.connect(login, database)), readTimeout);
        Dialect dialect = engine.dialect(session);
        session.commit();
        return dialect;
    }

    private static boolean routesRecords(ReplicaConfig.Dispatcher rule) {
        return !rule.topic().isBlank() || !rule.partition().isBlank();
    }

    private static void checkPath(Engine engine, ConnectorUri uri, Parameters parameters) {
        if (engine == Engine.POSTGRES && uri.path().isEmpty()) {
            parameters.problem(
                    "The URI names no database.", "Write it as postgres://user:password@host:5432/database.");
        }
        if (engine == Engine.MYSQL && !uri.path().isEmpty()) {
            parameters.problem(
                    "The URI names a database, but each row goes to the database that it came from.",
                    "End the URI's path at the slash. To write into another database, set a dispatcher's"
                            + " target-schema.");
        }
    }

    private static void readTiCdcParameters(Parameters parameters) {
        ignore(parameters, "a feed writes over one connection", "worker-count");
        ignore(
                parameters,
                "statements and transactions are sized by the target's latency",
                "max-txn-row max-multi-update-row max-multi-update-row-size batch-dml-enable multi-stmt-enable"
                        + " cache-prep-stmts tidb-txn-mode");
        ignore(parameters, "connecting may take 5 s, and a statement as long as read-timeout", "timeout write-timeout");
        ignore(parameters, "a TIMESTAMP keeps its instant in any zone", "time-zone");
        ignore(parameters, "rows with a key are always written so that a replay is harmless", "safe-mode");
        if (parameters.text("protocol").isPresent()) {
            parameters.problem("A SQL sink has no 'protocol'.", "Remove it.");
        }
        if (parameters
                .choice("transaction-atomicity", List.of("none", "table"))
                .filter("table"::equals)
                .isPresent()) {
            parameters.problem(
                    "'transaction-atomicity=table' is not supported: a large transaction is written in parts.",
                    "Remove it, or set it to none.");
        }
    }

    private static void ignore(Parameters parameters, String reason, String names) {
        Stream.of(StringUtils.split(names)).forEach(name -> parameters.ignore(name, reason));
    }
}
