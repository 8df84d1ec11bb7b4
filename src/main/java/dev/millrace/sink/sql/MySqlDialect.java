package dev.millrace.sink.sql;

import static dev.millrace.jdbc.Identifiers.backquote;

import dev.millrace.change.ColumnType;
import dev.millrace.change.DataType;
import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import dev.millrace.change.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** MySQL 8.0.17 and MariaDB 10.5 and later. Each DDL statement commits by itself. */
record MySqlDialect(Session session, RowStatements rows, MySqlDefinitions definitions, boolean mariaDb)
        implements Dialect {

    // Zero dates and a zero in an AUTO_INCREMENT column are values like any other.
    private static final String SETTINGS = """
            SET sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES,NO_ENGINE_SUBSTITUTION',
              sql_safe_updates = 0, sql_auto_is_null = 0, sql_quote_show_create = 1,
              innodb_lock_wait_timeout = %1$d, lock_wait_timeout = %1$d, wait_timeout = %2$d, net_read_timeout = %2$d""".formatted(Session.LOCK_WAIT.toSeconds(), Session.SILENCE.toSeconds());
    private static final Pattern CHARSET = Pattern.compile("^( CHARACTER SET \\w+)?( COLLATE \\w+)?");
    private static final Pattern JSON_CHECK = Pattern.compile(" CHECK \\(json_valid\\(.*");

    static MySqlDialect open(Session session) throws SQLException {
        String version = session.one("SELECT VERSION()", row -> row.getString(1));
        boolean mariaDb = version.contains("MariaDB");
        String collation = mariaDb ? "utf8mb4_nopad_bin" : "utf8mb4_0900_bin";
        if (version.contains("TiDB")
                || !session.finds(
                        "SELECT 1 FROM information_schema.COLLATIONS WHERE COLLATION_NAME = ?", List.of(collation))) {
            throw FeedException.fatal(
                    ErrorCode.TARGET_CONFIG,
                    "The target's version is %s.".formatted(version),
                    "Use MySQL 8.0.17 or MariaDB 10.5, or later.");
        }
        session.execute(SETTINGS);
        long maxPacket = session.one("SELECT @@max_allowed_packet", row -> row.getLong(1));
        return new MySqlDialect(session, new MySqlRows(session, maxPacket), new MySqlDefinitions(collation), mariaDb);
    }

    @Override
    public Engine engine() {
        return Engine.MYSQL;
    }

    @Override
    public Optional<TargetTable> describe(TableName name) throws SQLException {
        return MySqlCatalogue.describe(session, name);
    }

    @Override
    public boolean hasTables(String schema) throws SQLException {
        return session.finds("SELECT 1 FROM information_schema.TABLES WHERE TABLE_SCHEMA = ? LIMIT 1", List.of(schema));
    }

    @Override
    public TargetColumn column(String name, ColumnType type) {
        ColumnType stored = MySqlTypes.stored(type);
        String spelling = MySqlTypes.spell(stored);
        return new TargetColumn(name, stored, spelling, spelling, Set.of(TargetColumn.Trait.FINITE));
    }

    @Override
    public void create(TableName name, List<NewColumn> columns, List<Integer> key) throws SQLException {
        createSchema(name.schema());
        session.execute("CREATE TABLE " + engine().quote(name) + definitions.table(columns, key));
    }

    @Override
    public void add(TargetTable table, NewColumn column) throws SQLException {
        List<ColumnType> others =
                table.columns().stream().map(TargetColumn::type).toList();
        alter(table, "ADD COLUMN " + definitions.column(column, MySqlDefinitions.fitted(column.type(), others)));
    }

    /** MODIFY replaces a column's whole definition, so all but the type is copied from the present one. */
    @Override
    public void widen(TargetTable table, TargetColumn column, ColumnType wanted) throws SQLException {
        ColumnType type = MySqlDefinitions.fitted(
                wanted,
                table.columns().stream()
                        .filter(other -> !other.name().equals(column.name()))
                        .map(TargetColumn::type)
                        .toList());
        String definition = MySqlCatalogue.definition(session, table.name());
        String attributes = retyped(MySqlCatalogue.attributes(definition, column.name(), column.sqlType()), type);
        String clause = "MODIFY COLUMN " + backquote(column.name()) + " " + MySqlTypes.spell(type) + attributes;
        List<String> key = table.keys().isEmpty() ? List.of() : table.keys().get(0);
        if (table.own() && key.contains(column.name())) {
            List<ColumnType> types = key.stream()
                    .map(name -> name.equals(column.name())
                            ? type
                            : table.column(name).orElseThrow().type())
                    .toList();
            clause += ", DROP PRIMARY KEY, ADD " + MySqlDefinitions.primaryKey(key, types);
        }
        alter(table, clause);
    }

    @Override
    public void rename(TableName from, TableName to) throws SQLException {
        createSchema(to.schema());
        session.alter("RENAME TABLE " + engine().quote(from) + " TO " + engine().quote(to));
    }

    @Override
    public String identity() throws SQLException {
        String id = mariaDb ? "CONCAT_WS(' ', @@hostname, @@port, @@server_id, @@datadir)" : "@@server_uuid";
        return session.one("SELECT " + id, row -> row.getString(1));
    }

    @Override
    public void checkServer(Findings findings) throws SQLException {
        if (holds("@@read_only")) {
            findings.problem("The target is read-only.", "Name the primary server, or set read_only to OFF.");
        }
        if (holds("@@log_bin AND @@binlog_format = 'STATEMENT'")) {
            findings.problem(
                    "The target logs statements, which InnoDB refuses at the isolation level that the sink uses.",
                    "Set binlog_format to ROW or MIXED there.");
        }
        if (holds("@@innodb_flush_log_at_trx_commit <> 1")) {
            findings.warn("The target's innodb_flush_log_at_trx_commit is not 1. Rows that it loses in a crash are"
                    + " not written again.");
        }
    }

    /** Preparing a statement checks its privileges, whether they come from a role or a pattern, and runs nothing. */
    @Override
    public Optional<String> missingGrant(TableName name, boolean exists) throws SQLException {
        String table = engine().quote(name);
        var probes = new ArrayList<>(List.of(
                "SELECT 1 FROM " + table,
                "INSERT INTO " + table + " () VALUES ()",
                "REPLACE INTO " + table + " () VALUES ()"));
        if (!exists) {
            probes.add("CREATE TABLE " + table + " (probe INT PRIMARY KEY)");
        }
        String column =
                describe(name).map(found -> found.columns().get(0).name()).orElse("probe");
        probes.add("UPDATE " + table + " SET " + backquote(column) + " = DEFAULT");
        for (String probe : probes) {
            if (isDenied(probe)) {
                String account = session.one("SELECT CURRENT_USER()", row -> row.getString(1));
                return Optional.of("GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER ON %s.* TO %s@%s;"
                        .formatted(
                                backquote(name.schema()),
                                backquote(StringUtils.substringBeforeLast(account, "@")),
                                backquote(StringUtils.substringAfterLast(account, "@"))));
            }
        }
        return Optional.empty();
    }

    // Any other error, such as that of a missing table, comes after the privileges have passed.
    private boolean isDenied(String statement) throws SQLException {
        try {
            session.update("SET @probe = ?", List.of(statement));
            session.execute("PREPARE probe FROM @probe");
            return false;
        } catch (SQLException e) {
            if (SqlFailures.isConnectionLost(e)) {
                throw e;
            }
            return SqlFailures.isDenied(e);
        }
    }

    private static String retyped(String attributes, ColumnType type) {
        String kept = JSON_CHECK.matcher(attributes).replaceFirst("");
        if (!type.kind().isText()) {
            kept = CHARSET.matcher(kept).replaceFirst("");
        }
        if (type.kind() == DataType.LONGTEXT || type.kind() == DataType.LONGBLOB) {
            kept = kept.replaceFirst(" DEFAULT ('(?:[^']++|'')*+'|0x\\p{XDigit}+|b'[01]+')", " DEFAULT ($1)");
        }
        return kept.replaceAll(
                "(?i)( (?:DEFAULT|ON UPDATE) CURRENT_TIMESTAMP)(\\(\\d?\\))?", "$1(" + type.scale() + ")");
    }

    private boolean holds(String condition) throws SQLException {
        return session.one("SELECT " + condition, row -> row.getBoolean(1));
    }

    // IF NOT EXISTS would need the privilege to create a schema even where it does exist.
    private void createSchema(String schema) throws SQLException {
        if (!session.finds("SELECT 1 FROM information_schema.SCHEMATA WHERE SCHEMA_NAME = ?", List.of(schema))) {
            session.execute("CREATE DATABASE IF NOT EXISTS " + backquote(schema) + " CHARACTER SET utf8mb4");
        }
    }

    private void alter(TargetTable table, String clause) throws SQLException {
        session.alter("ALTER TABLE " + engine().quote(table.name()) + " " + clause);
    }
}
