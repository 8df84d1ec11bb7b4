package dev.millrace.source.mysql.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.change.Column;
import dev.millrace.change.ColumnType;
import dev.millrace.change.DataType;
import dev.millrace.change.Operation;
import dev.millrace.change.Table;
import dev.millrace.change.UniqueKey;
import dev.millrace.support.mysql.Flavour;
import dev.millrace.support.mysql.OnEachFlavour;
import dev.millrace.support.mysql.OnEachFlavour.SkipUnavailable;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the catalogue adds to a table map, and what happens when the two differ. */
class CatalogueTest {

    @OnEachFlavour
    void defaultsReadAsSelectWouldPrintThem(Flavour flavour) {
        try (var capture = new Capture(flavour.shared())) {
            capture.execute("""
                    CREATE TABLE t (a INT DEFAULT -7, b INT, c VARCHAR(9) DEFAULT 'NULL', d CHAR(20) DEFAULT 'it''s \\\\ é\\n',
                      e BIT(9) DEFAULT 5, f BINARY(3) DEFAULT 'a', g VARBINARY(3) DEFAULT x'C3A941', h ENUM('s', 'm') DEFAULT 'm',
                      i DECIMAL(5,2) DEFAULT 1.5, j TIMESTAMP NULL DEFAULT '2031-04-05 05:45:00', k VARCHAR(3) DEFAULT '',
                      l VARBINARY(3) DEFAULT '', m INT(5) ZEROFILL DEFAULT 7, n DATETIME DEFAULT CURRENT_TIMESTAMP)""", "INSERT INTO t () VALUES ()");
            Capture.Decoded row = capture.rows().get(0);
            List<String> defaults =
                    row.table().columns().stream().map(Column::defaultValue).toList();
            assertThat(defaults.subList(0, 13))
                    .containsExactly(
                            "-7",
                            null,
                            "NULL",
                            "it's \\ é\n",
                            "5",
                            "a\0\0",
                            "\303\251A",
                            "m",
                            "1.50",
                            flavour == Flavour.MARIADB ? "2031-04-05 00:00:00" : null,
                            "",
                            "",
                            "00007");
            assertThat(defaults.get(13)).startsWithIgnoringCase("current_timestamp");
            assertThat(row.table().columns().get(12).type())
                    .isEqualTo(new ColumnType(DataType.INT, true, true, 5, 0, List.of()));
            assertThat(capture.listed()).containsExactly(row.table());
        }
    }

    @OnEachFlavour
    void virtualAndInternalColumnsAreLeftOutAndInvisibleOnesKept(Flavour flavour) {
        String internal =
                flavour == Flavour.MARIADB ? "UNIQUE u (note)" : "UNIQUE u ((b + 1)), KEY ((CAST(j AS SIGNED ARRAY)))";
        try (var capture = new Capture(flavour.shared())) {
            capture.execute(
                    """
                    CREATE TABLE t (v INT AS (a + 1) VIRTUAL, a INT, note TEXT, s INT AS (a + 2) STORED, j JSON,
                      b INT INVISIBLE DEFAULT 9, PRIMARY KEY (b, a), UNIQUE (v), %s)""".formatted(internal),
                    "INSERT INTO t (a, note, j) VALUES (1, 'x', '[1]')",
                    "UPDATE t SET a = 2",
                    "DELETE FROM t");
            List<Capture.Decoded> rows = capture.rows();
            assertThat(rows)
                    .extracting(Capture.Decoded::values)
                    .containsExactly(
                            List.of("1", "x", "3", "[1]", "9"),
                            List.of("2", "x", "4", "[1]", "9"),
                            List.of("2", "x", "4", "[1]", "9"));
            Table table = rows.get(0).table();
            assertThat(table.primaryKey()).containsExactly(4, 0);
            assertThat(table.columns().get(3).type().kind()).isEqualTo(DataType.JSON);
            assertThat(capture.listed()).containsExactly(table);
        }
    }

    @OnEachFlavour
    void aUniqueKeyStandsInForThePrimaryKeyEvenOnceTheTableIsGone(Flavour flavour) {
        try (var capture = new Capture(flavour.shared())) {
            capture.execute(
                    "CREATE TABLE t (a INT, b INT NOT NULL, c INT NOT NULL, UNIQUE ua (a), UNIQUE cb (c, b), UNIQUE ub (b))",
                    "CREATE TABLE prefixed (a VARCHAR(20) NOT NULL, UNIQUE p (a(5)))",
                    "CREATE TABLE prefixed_primary (a TEXT, b INT, PRIMARY KEY (b, a(5)))",
                    "CREATE VIEW v AS SELECT 1",
                    "INSERT INTO prefixed VALUES ('x')",
                    "INSERT INTO prefixed_primary VALUES ('x', 1)",
                    "INSERT INTO t VALUES (1, 2, 3)");
            List<Table> tables =
                    capture.rows().stream().map(Capture.Decoded::table).toList();
            assertThat(tables).extracting(Table::handleKey).containsExactly(List.of(0), List.of(1, 0), List.of(2, 1));
            assertThat(tables.get(2).uniqueKeys())
                    .contains(new UniqueKey("ua", List.of(0)))
                    .hasSize(3);
            assertThat(capture.listed()).isEqualTo(tables);

            capture.execute("INSERT INTO t VALUES (4, 5, 6)", "DROP TABLE t");
            capture.decoders.invalidate(tables.get(2).name());
            Table gone = capture.rows().get(0).table();
            assertThat(gone.handleKey()).containsExactly(2, 1);
            assertThat(gone.uniqueKeys()).isEmpty();
        }
    }

    @OnEachFlavour
    void anOldRowKeepsItsOwnColumnsAndLearnsOnlyAboutThoseThatAreUnchanged(Flavour flavour) {
        try (var capture = new Capture(flavour.shared())) {
            capture.execute(
                    "CREATE TABLE t (id INT PRIMARY KEY, same INT DEFAULT 1, changed INT DEFAULT 2, v INT AS (id) VIRTUAL)",
                    "INSERT INTO t (id) VALUES (7)",
                    "ALTER TABLE t DROP v",
                    "ALTER TABLE t ADD x INT FIRST, MODIFY changed CHAR(3) DEFAULT 'new', ADD UNIQUE (changed)",
                    "INSERT INTO t (id) VALUES (8)");
            List<Capture.Decoded> rows = capture.rows();
            assertThat(rows.get(0).values()).containsExactly("7", "1", "2", "7");
            assertThat(rows.get(0).table().columns())
                    .extracting(Column::defaultValue)
                    .containsExactly(null, "1", null, null);
            assertThat(rows.get(0).table().uniqueKeys()).isEmpty();
            assertThat(rows.get(1).values()).containsExactly(null, "8", "1", "new");
        }
    }

    @Test
    void aSystemVersionedTableIsCarriedWithItsHistory() {
        try (var capture = new Capture(SkipUnavailable.assume(Flavour.MARIADB).shared())) {
            capture.execute(
                    "CREATE TABLE t (id INT PRIMARY KEY, v INT) WITH SYSTEM VERSIONING",
                    "INSERT INTO t VALUES (1, 10)",
                    "UPDATE t SET v = 11",
                    "DELETE FROM t",
                    "SET time_zone = '+00:00'");
            List<Capture.Decoded> rows = capture.rows();
            assertThat(rows)
                    .extracting(Capture.Decoded::operation)
                    .containsExactly(Operation.INSERT, Operation.UPDATE, Operation.INSERT, Operation.UPDATE);
            assertThat(List.of(rows.get(2).values(), rows.get(3).values()))
                    .isEqualTo(capture.session.query(
                            "SELECT *, row_start, row_end FROM t FOR SYSTEM_TIME ALL ORDER BY v"));
            assertThat(rows.get(0).table().primaryKey()).containsExactly(0, 3);
            assertThat(capture.listed().get(0).handleKey()).isNotEmpty();
        }
    }

    @OnEachFlavour
    void namesAreOnlyEverText(Flavour flavour) {
        try (var capture = new Capture(flavour.shared())) {
            capture.execute(
                    "CREATE TABLE `a'b\\``%` (`j``'` JSON, id INT DEFAULT 3)",
                    "CREATE TABLE `A'B\\``%` (other INT)", "INSERT INTO `a'b\\``%` (`j``'`) VALUES ('1')");
            Table table = capture.rows().get(0).table();
            assertThat(table.columns().get(0).type().kind()).isEqualTo(DataType.JSON);
            assertThat(table.columns().get(1).defaultValue()).isEqualTo("3");
            assertThat(capture.listed()).contains(table);
        }
    }
}
