package dev.millrace.source.mysql;

import com.github.shyiko.mysql.binlog.network.ServerException;
import dev.millrace.change.Checkpoint;
import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import dev.millrace.change.Table;
import dev.millrace.config.FeedConfig;
import dev.millrace.config.InvalidInputException;
import dev.millrace.config.Problem;
import dev.millrace.config.UriField;
import dev.millrace.pipeline.SourceConnector.Inspection;
import dev.millrace.pipeline.StartPoint;
import dev.millrace.pipeline.TableSelection;
import dev.millrace.source.mysql.position.BinlogPosition;
import dev.millrace.source.mysql.position.FileOffset;
import dev.millrace.source.mysql.server.LogSearch;
import dev.millrace.source.mysql.server.Requirements;
import dev.millrace.source.mysql.server.Server;
import dev.millrace.source.mysql.server.StartFinder;
import dev.millrace.source.mysql.table.Catalogue;
import dev.millrace.source.mysql.wire.Connections;
import dev.millrace.source.mysql.wire.Dump;
import dev.millrace.source.mysql.wire.EventStream;
import dev.millrace.source.mysql.wire.Session;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** One check of a source. One thread runs it; if time runs out, another reports what it has found so far. */
final class Inspector {

    private static final String SOURCE = UriField.SOURCE.fieldName();

    private final FeedConfig config;
    private final StartPoint start;
    private final TableSelection selection;
    private final Connections connections;
    private final Failures failures;
    private final List<Problem> problems;
    private final List<String> warnings;
    private volatile List<Table> tables = List.of();
    private volatile boolean searchingLog;

    /** {@code found} is what is already known of the URI. */
    Inspector(
            FeedConfig config, StartPoint start, TableSelection selection, Connections connections, Inspection found) {
        this.config = config;
        this.start = start;
        this.selection = selection;
        this.connections = connections;
        this.failures = new Failures(config.source());
        this.problems = new CopyOnWriteArrayList<>(found.problems());
        this.warnings = new CopyOnWriteArrayList<>(found.warnings());
    }

    Inspection run() {
        try (Session session = connections.session()) {
            return result(check(Server.of(session)));
        } catch (InvalidInputException e) {
            problems.addAll(e.problems());
        } catch (IOException | SQLException | FeedException e) {
            report(SOURCE, e);
        }
        return result(null);
    }

    Inspection outOfTime() {
        problems.add(
                searchingLog
                        ? new Problem(
                                startField(),
                                ErrorCode.MYSQL_CONNECTION,
                                "The search of the binlog for the start took too long.",
                                "Try again while the file is in the server's cache, or start at a gtid: position.")
                        : new Problem(
                                SOURCE,
                                ErrorCode.MYSQL_CONNECTION,
                                "The source took too long to answer.",
                                "Check the network and the server's load, and try again."));
        return result(null);
    }

    private @Nullable Checkpoint check(Server server) throws IOException, SQLException {
        Optional<FeedException> unsupported = Requirements.ofProduct(server.settings());
        if (unsupported.isPresent()) {
            report(SOURCE, unsupported.get());
            return null;
        }
        Requirements.unmet(server.settings(), config.replica().integrity().checked())
                .forEach(unmet -> report(SOURCE, unmet));
        Requirements.advice(server.settings()).forEach(this::warn);
        boolean locatable = canLocateLog(server);
        boolean readable = canReadLog();
        listTables();
        return locatable && readable ? findStart(server) : null;
    }

    private boolean canLocateLog(Server server) throws IOException {
        List<List<String>> status;
        try {
            status = server.status();
        } catch (ServerException e) {
            if (!Failures.isDenied(e)) {
                throw e;
            }
            report(SOURCE, failures.missingPrivilege("REPLICATION CLIENT"));
            return false;
        }
        if (!status.isEmpty() && !(status.get(0).get(2) + status.get(0).get(3)).isEmpty()) {
            warn("The server leaves schemas out of its binlog (binlog-do-db='%s', binlog-ignore-db='%s')."
                    .formatted(status.get(0).get(2), status.get(0).get(3)));
        }
        return !status.isEmpty();
    }

    /** Privileges come by roles and patterns too, so asking for the log is the one sure test. */
    private boolean canReadLog() throws IOException {
        try (Session session = connections.session();
                EventStream events = Dump.scan(session, new FileOffset("", "", FileOffset.FIRST_EVENT))) {
            events.next();
        } catch (ServerException e) {
            if (Failures.isDenied(e)) {
                report(SOURCE, failures.missingPrivilege("REPLICATION SLAVE"));
                return false;
            }
            // Without a binlog there is nothing to read, and that is reported already.
            if (problems.isEmpty()) {
                throw e;
            }
            return false;
        }
        return true;
    }

    private void listTables() throws IOException, SQLException {
        Connection connection = connections.jdbc();
        try {
            tables = Catalogue.tables(connection, selection);
        } finally {
            connections.release(connection);
        }
        if (tables.isEmpty()) {
            warn("No table that the user may see matches the filter. If there should be one, grant SELECT on it.");
        }
    }

    private @Nullable Checkpoint findStart(Server server) {
        searchingLog = true;
        try {
            Checkpoint found = new StartFinder(server, new LogSearch(connections)).find(start);
            if (BinlogPosition.of(found.position()).delivered() instanceof FileOffset
                    && server.settings().hasGtids()) {
                warn("A feed at a file: position cannot follow a failover. One at a gtid: position can.");
            }
            if (start instanceof StartPoint.AtTime && server.settings().isMariaDb()) {
                warnings.add(startField() + ": MariaDB logs the time at which a statement began, so one that began "
                        + "before this second and committed after it may be passed over. For an exact start, give a "
                        + "position (start_position, or overwrite_position on resume).");
            }
            return found;
        } catch (IOException | FeedException e) {
            boolean lacksPosition = e instanceof FeedException
                    || (e instanceof ServerException refusal && Failures.isUnreadable(refusal));
            if (lacksPosition && start instanceof StartPoint.Kept kept) {
                FeedException lack = failures.classify(e);
                warn(lack.message() + " " + lack.remedy());
                return kept.checkpoint();
            }
            report(startField(), e);
            return null;
        }
    }

    private String startField() {
        if (start instanceof StartPoint.AtPosition at) {
            return at.field();
        }
        return start instanceof StartPoint.AtTime at ? at.field() : SOURCE;
    }

    private void report(String field, Exception error) {
        problems.add(Problem.of(field, failures.classify(error)));
    }

    private void warn(String warning) {
        warnings.add(SOURCE + ": " + warning);
    }

    private Inspection result(@Nullable Checkpoint found) {
        return new Inspection(List.copyOf(problems), List.copyOf(warnings), tables, found);
    }
}
