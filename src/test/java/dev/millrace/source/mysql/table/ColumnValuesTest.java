package dev.millrace.source.mysql.table;

import static dev.millrace.support.mysql.Flavour.MARIADB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.change.FeedException;
import dev.millrace.support.mysql.Flavour;
import dev.millrace.support.mysql.OnEachFlavour;
import dev.millrace.support.mysql.OnEachFlavour.SkipUnavailable;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The values that other readers of the binlog are known to get wrong, each against its literal text. */
class ColumnValuesTest {

    /** Each line is a type, a literal, and the canonical text. They are the columns of one row. */
    private static void check(Flavour flavour, String cases) {
        List<String[]> columns =
                cases.lines().map(line -> line.split(" *\\| *", -1)).toList();
        var declarations = new StringBuilder("id INT PRIMARY KEY");
        var literals = new StringBuilder("1");
        for (int index = 0; index < columns.size(); index++) {
            declarations.append(", c").append(index).append(' ').append(columns.get(index)[0]);
            literals.append(", ").append(columns.get(index)[1]);
        }
        try (var capture = new Capture(SkipUnavailable.assume(flavour).shared())) {
            capture.execute("CREATE TABLE t (" + declarations + ")", "INSERT IGNORE INTO t VALUES (" + literals + ")");
            List<String> row = capture.values().get(0);
            assertThat(row.subList(1, row.size()))
                    .containsExactlyElementsOf(
                            columns.stream().map(column -> column[2]).toList());
        }
    }

    @OnEachFlavour
    void unsignedNumbersKeepTheirValueAtEveryWidth(Flavour flavour) {
        check(flavour, """
                YEAR                 | 2155                 | 2155
                TINYINT              | -128                 | -128
                BIT(64)              | ~0                   | 18446744073709551615
                TINYINT UNSIGNED     | 255                  | 255
                SMALLINT UNSIGNED    | 65535                | 65535
                MEDIUMINT            | -8388608             | -8388608
                MEDIUMINT UNSIGNED   | 9000000              | 9000000
                INT(12) ZEROFILL     | 4294967295           | 4294967295
                BIGINT               | -9223372036854775808 | -9223372036854775808
                BIGINT UNSIGNED      | 9223372036854775813  | 9223372036854775813
                """);
    }

    @OnEachFlavour
    void fractionsArePlainAndShortest(Flavour flavour) {
        check(flavour, """
                FLOAT          | 3             | 3
                FLOAT          | 0.1           | 0.1
                FLOAT          | 1.0E10        | 10000000000
                FLOAT          | 2.5e-7        | 0.00000025
                FLOAT          | 2.3e23        | 230000000000000000000000
                DOUBLE         | 2e23          | 200000000000000000000000
                DOUBLE         | 0             | 0
                DECIMAL(8,2)   | 12.5          | 12.50
                DECIMAL(5,5)   | -0.00001      | -0.00001
                DECIMAL(20,0)  | -1000000000   | -1000000000
                DECIMAL(19,10) | 0             | 0.0000000000
                """);
    }

    @OnEachFlavour
    void textIsReadInItsOwnColumnsCharset(Flavour flavour) {
        check(flavour, """
                VARCHAR(9) CHARSET latin1          | '5€ né'    | 5€ né
                CHAR(9) CHARSET ucs2               | 'Ж b  '    | Ж b
                CHAR(255)                          | '😀'       | 😀
                ENUM('红', '绿') CHARSET gbk       | '绿'       | 2
                TEXT CHARSET cp932                 | x'ED40'    | 纊
                """);
    }

    @OnEachFlavour
    void zeroDatesAndNegativeTimesStayAsTheyAre(Flavour flavour) {
        check(flavour, """
                DATE NOT NULL     | '0000-00-00'          | 0000-00-00
                DATE              | '2031-04-00'          | 2031-04-00
                DATETIME(2)       | '0000-00-00'          | 0000-00-00 00:00:00.00
                TIMESTAMP NULL    | '0000-00-00'          | 0000-00-00 00:00:00
                YEAR              | 0                     | 0
                TIME(3)           | '-00:00:02.500'       | -00:00:02.500
                TIME(3)           | '-700:00:00'          | -700:00:00.000
                TIME(1)           | '-00:00:00.1'         | -00:00:00.1
                TIME(6)           | '-01:02:03.000001'    | -01:02:03.000001
                TIME              | '838:59:59'           | 838:59:59
                """);
    }

    @OnEachFlavour
    void timestampsAreUtcAndDatetimesAreNeverShifted(Flavour flavour) {
        // The shared server is at +05:45.
        check(flavour, """
                TIMESTAMP(4) NULL | '2031-04-05 05:00:00.25' | 2031-04-04 23:15:00.2500
                DATETIME          | '2031-04-05 05:00:00'    | 2031-04-05 05:00:00
                """);
    }

    @OnEachFlavour
    void anInvalidEnumIsZeroAndBinaryKeepsItsPadding(Flavour flavour) {
        check(flavour, """
                ENUM('s', 'm')      | 'huge'          | 0
                SET('a', 'b', 'c')  | 'a,c'           | 5
                BINARY(6)           | x'AB00CD000000' | \253\0\315\0\0\0
                VARBINARY(6)        | x'AB00'         | \253\0
                """);
    }

    @Test
    void mariaDbsOwnTypesAreText() {
        check(MARIADB, """
                UUID  | '123e4567-e89b-12d3-a456-426655440000' | 123e4567-e89b-12d3-a456-426655440000
                UUID  | '01890a5d-ac96-774b-bcce-b302099a8057' | 01890a5d-ac96-774b-bcce-b302099a8057
                UUID  | '00000000-0000-0000-0000-000000000000' | 00000000-0000-0000-0000-000000000000
                INET4 | '192.0.2.0'                            | 192.0.2.0
                INET6 | '2001:db8:0:0:1:0:0:0'                 | 2001:db8:0:0:1::
                INET6 | '::ffff:192.0.2.1'                     | ::ffff:192.0.2.1
                JSON  | '{"b":1,  "a":2}'                      | {"b":1,  "a":2}
                """);
    }

    @Test
    void theOldTemporalFormatsAreReadWithoutFractionsAndRefusedWithThem() {
        try (var server = SkipUnavailable.assume(MARIADB).start("--mysql56-temporal-format=OFF");
                var capture = new Capture(server)) {
            capture.execute(
                    "SET time_zone = '+00:00'",
                    "CREATE TABLE t (a TIME, b DATETIME, c TIMESTAMP NULL)",
                    "INSERT INTO t VALUES ('-838:01:02', '2031-04-00 06:07:08', '2031-04-05 06:07:08')");
            assertThat(capture.values())
                    .containsExactly(List.of("-838:01:02", "2031-04-00 06:07:08", "2031-04-05 06:07:08"));

            capture.execute("CREATE TABLE fine (at DATETIME(3))", "INSERT INTO fine VALUES (NOW())");
            assertThatThrownBy(capture::rows)
                    .isInstanceOf(FeedException.class)
                    .hasMessageContainingAll(".fine", "'at'", "MariaDB 5.3");
        }
    }
}
