package dev.millrace.source.mysql;

import dev.millrace.support.mysql.Flavour;
import dev.millrace.support.mysql.MySqlServer;
import dev.millrace.support.mysql.SqlSession;
import java.util.List;
import java.util.stream.IntStream;

/** A schema with the table {@code item} and the unselected {@code _other}, a session in it, and a feed over it. */
final class Shop implements AutoCloseable {

    final MySqlServer server;
    final String schema;
    final SqlSession sql;
    final TestFeed feed;

    Shop(Flavour flavour) {
        this(flavour.shared());
    }

    Shop(MySqlServer server) {
        this.server = server;
        this.schema = server.newSchema("shop");
        this.sql = session();
        this.feed = new TestFeed(server.sourceUri(), schema);
        sql.execute(
                "CREATE TABLE item (id INT PRIMARY KEY, name LONGTEXT)",
                "CREATE TABLE _other (id INT PRIMARY KEY, name LONGTEXT)");
    }

    /** How {@link TestFeed#described} shows the rows of {@link #insert}. */
    static List<String> inserted(int... ids) {
        return IntStream.of(ids).mapToObj("INSERT item [%d, NULL]"::formatted).toList();
    }

    static String insertion(int id) {
        return "INSERT INTO item (id) VALUES (" + id + ")";
    }

    SqlSession session() {
        return server.session().execute("USE " + schema);
    }

    /** One transaction for each. */
    void insert(int... ids) {
        IntStream.of(ids).forEach(id -> sql.execute(insertion(id)));
    }

    /** Inserts the ids from 1 to this many thousands in one statement, each with a name of 100 characters. */
    void insertThousands(String table, int thousands) {
        sql.execute("""
                INSERT INTO %s
                WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000)
                SELECT (a.i - 1) * 1000 + b.i, RPAD(MD5(a.i * b.i), 100, 'x') FROM n a, n b WHERE a.i <= %d ORDER BY 1
                """.formatted(table, thousands));
    }

    /** The end of the log as {@code file:<name>:<offset>}. */
    String fileEnd() {
        List<String> status = sql.query(isMariaDb() ? "SHOW MASTER STATUS" : "SHOW BINARY LOG STATUS")
                .get(0);
        return "file:" + status.get(0) + ":" + status.get(1);
    }

    /** The end of the log as {@code gtid:<set>}. */
    String gtidEnd() {
        String variable = isMariaDb() ? "gtid_binlog_pos" : "gtid_executed";
        return "gtid:" + server.value("SELECT @@global." + variable).replace("\n", "");
    }

    /** Starts a new file and removes the others. */
    void purge() {
        sql.execute("FLUSH BINARY LOGS");
        // A server keeps a file until its readers and its storage engine are done with it.
        TestFeed.eventually(() -> {
            List<List<String>> files = sql.query("SHOW BINARY LOGS");
            sql.execute("PURGE BINARY LOGS TO '" + files.get(files.size() - 1).get(0) + "'");
            return files.size() == 1;
        });
    }

    boolean isMariaDb() {
        return server.flavour() == Flavour.MARIADB;
    }

    @Override
    public void close() {
        try (sql) {
            feed.close();
        }
    }
}
