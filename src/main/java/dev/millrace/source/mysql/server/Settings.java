package dev.millrace.source.mysql.server;

import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A server's global variables, by their names in lower case. */
public record Settings(Map<String, String> variables) {

    static final List<String> NAMES = List.of(
            "version",
            "server_id",
            "server_uuid",
            "gtid_mode",
            "log_bin",
            "log_slave_updates",
            "log_replica_updates",
            "binlog_format",
            "binlog_row_image",
            "binlog_row_metadata",
            "binlog_checksum",
            "binlog_expire_logs_seconds",
            "binlog_expire_logs_auto_purge",
            "read_only",
            "lower_case_table_names",
            "basedir");

    private static final Pattern RELEASE = Pattern.compile("([0-9]{1,4})\\.([0-9]{1,4})");

    /** Empty for a variable that this server does not have. */
    String get(String name) {
        return variables.getOrDefault(name, "");
    }

    boolean is(String name, String value) {
        return get(name).equalsIgnoreCase(value);
    }

    String version() {
        return get("version");
    }

    public boolean isMariaDb() {
        return version().contains("MariaDB");
    }

    boolean isAtLeast(int major, int minor) {
        Matcher release = RELEASE.matcher(version());
        if (!release.lookingAt()) {
            return false;
        }
        int actualMajor = Integer.parseInt(release.group(1));
        return actualMajor > major || (actualMajor == major && Integer.parseInt(release.group(2)) >= minor);
    }

    public boolean hasGtids() {
        return isMariaDb() || is("gtid_mode", "ON");
    }

    /** Whether it looks like a replica, and leaves what it replicates out of its binlog. */
    boolean hidesReplicatedWrites() {
        return !is("read_only", "OFF") && (is("log_slave_updates", "OFF") || is("log_replica_updates", "OFF"));
    }

    /** Whether it keeps the names of schemas and tables in lower case, however a statement spells them. */
    public boolean lowersNames() {
        return is("lower_case_table_names", "1");
    }

    /** Tells this server from its replicas. MariaDB has no UUID. */
    public String identity() {
        return isMariaDb() ? "server_id=" + get("server_id") : get("server_uuid");
    }
}
