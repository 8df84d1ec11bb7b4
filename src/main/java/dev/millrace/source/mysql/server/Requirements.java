package dev.millrace.source.mysql.server;

import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.math.NumberUtils;

/** What a feed needs of a server's settings, and what it only advises. */
public final class Requirements {

    private static final Duration ADVISED_RETENTION = Duration.ofDays(1);

    private Requirements() {}

    /** Why this kind of server cannot be read at all, in which case its other settings mean nothing. */
    public static Optional<FeedException> ofProduct(Settings server) {
        if (server.version().contains("TiDB")) {
            return Optional.of(unmet(
                    "The server is TiDB (%s), which has no binlog.".formatted(server.version()),
                    "Let TiCDC write TiDB's changes to Kafka, and read its topics."));
        }
        if (server.isMariaDb() ? server.isAtLeast(10, 6) : server.isAtLeast(8, 0)) {
            return Optional.empty();
        }
        return Optional.of(unmet(
                "The server's version is %s, and a feed needs MySQL 8.0 or MariaDB 10.6 or later."
                        .formatted(server.version()),
                "Upgrade it, or read from a newer replica of it."));
    }

    public static List<FeedException> unmet(Settings server, boolean checksumsVerified) {
        var unmet = new ArrayList<FeedException>();
        if (!server.is("log_bin", "ON")) {
            unmet.add(unmet(
                    "The server keeps no binlog (log_bin is OFF).",
                    "Add log_bin under [mysqld] in its configuration file and restart it. On a managed server, turn "
                            + "on automated backups or binary logging."));
        }
        require(server, "binlog_format", "ROW", unmet);
        require(server, "binlog_row_image", "FULL", unmet);
        require(server, "binlog_row_metadata", "FULL", unmet);
        if (checksumsVerified) {
            require(server, "binlog_checksum", "CRC32", unmet);
        }
        return unmet;
    }

    public static List<String> advice(Settings server) {
        var advice = new ArrayList<String>();
        if (!server.hasGtids()) {
            advice.add("GTIDs are off, so the feed cannot follow a failover. Set gtid_mode=ON and "
                    + "enforce_gtid_consistency=ON before you create it.");
        }
        long retention = NumberUtils.toLong(server.get("binlog_expire_logs_seconds"));
        if (retention > 0
                && retention < ADVISED_RETENTION.toSeconds()
                && !server.is("binlog_expire_logs_auto_purge", "OFF")) {
            advice.add("The binlog is kept for %d seconds, and a feed that stops for longer cannot go on. %s"
                    .formatted(retention, howToSet(server, "binlog_expire_logs_seconds", "604800")));
        }
        if (server.get("basedir").startsWith("/rdsdbbin/")) {
            advice.add("Amazon RDS purges the binlog by a setting of its own, by default at once. Unless you have, run "
                    + "CALL mysql.rds_set_configuration('binlog retention hours', 168);");
        }
        if (server.hidesReplicatedWrites()) {
            advice.add("The server is read-only like a replica, but its binlog leaves out what it replicates. "
                    + "Start it with log_replica_updates (on MariaDB, log_slave_updates).");
        }
        return advice;
    }

    private static void require(Settings server, String name, String value, List<FeedException> unmet) {
        if (!server.is(name, value)) {
            unmet.add(unmet(
                    "%s is %s, and must be %s.".formatted(name, server.get(name), value),
                    howToSet(server, name, value)
                            + " Sessions that are open keep the old value until they reconnect."));
        }
    }

    private static String howToSet(Settings server, String name, String value) {
        String statement = server.isMariaDb()
                ? "Run SET GLOBAL %s = %s; and add the same under [mysqld] in the configuration file."
                : "Run SET PERSIST %s = %s;";
        return statement.formatted(name, value)
                + " On a managed server, set %s to %s in its parameter group.".formatted(name, value);
    }

    private static FeedException unmet(String message, String remedy) {
        return FeedException.fatal(ErrorCode.MYSQL_CONFIG, message, remedy);
    }
}
