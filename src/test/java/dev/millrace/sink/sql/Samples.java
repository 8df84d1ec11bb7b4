package dev.millrace.sink.sql;

import static java.util.stream.Collectors.joining;

import dev.millrace.support.mysql.MySqlServer;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** A source's table with an awkward value of every type, and how to tell that a target holds the same. */
final class Samples {

    /**
     * One column.
     *
     * @param postgres an expression that gives {@code text} from the column {@code $} there
     */
    private record Sample(String type, String literal, String text, String postgres, String mysql) {

        Sample(String type, String text) {
            this(type, "'" + text + "'", text, "$", "$");
        }

        static Sample number(String type, String digits) {
            return new Sample(type, digits, digits, "$", type.startsWith("BIT") ? "$ + 0" : "$");
        }

        static Sample bytes(String type, String literal, String hex) {
            return new Sample(type, literal, hex, "upper(encode($, 'hex'))", "HEX($)");
        }

        static Sample equalTo(String type, String literal, String postgres, String mysql) {
            return new Sample(type, literal, "1", "(" + postgres + ")::int", mysql);
        }
    }

    private static final List<Sample> COLUMNS = List.of(
            Sample.number("TINYINT", "-128"),
            Sample.number("TINYINT UNSIGNED", "255"),
            Sample.number("SMALLINT UNSIGNED", "65535"),
            Sample.number("MEDIUMINT", "-8388608"),
            Sample.number("INT UNSIGNED", "4294967295"),
            Sample.number("BIGINT", "-9223372036854775808"),
            Sample.number("BIGINT UNSIGNED", "9223372036854775807"),
            Sample.number("DECIMAL(65,0)", "9".repeat(65)),
            Sample.number("DECIMAL(20,10)", "-0.0000012340"),
            Sample.number("BIT(63)", "9223372036854775807"),
            Sample.number("YEAR", "2155"),
            Sample.equalTo("FLOAT", "1.1", "$::text = '1.1'", "$ IN (1.1e0, CAST(1.1 AS FLOAT))"),
            Sample.equalTo(
                    "DOUBLE", "1.2345678901234567e-300", "$ = 1.2345678901234567e-300", "$ = 1.2345678901234567e-300"),
            new Sample("CHAR(5) CHARACTER SET latin1", "5€ né"),
            new Sample("VARCHAR(20)", "表😀; \"x\" "),
            new Sample("MEDIUMTEXT", "line\nbreak"),
            new Sample("ENUM('s','m')", "m"),
            new Sample("SET('a','b','c')", "a,c"),
            new Sample("DATE", "1000-01-01"),
            new Sample("DATETIME(6)", "9999-12-31 23:59:59.999999"),
            new Sample(
                    "TIMESTAMP(6) NULL",
                    "'2031-04-05 06:07:08.000001'",
                    "2031-04-05 06:07:08.000001",
                    "$ AT TIME ZONE 'UTC'",
                    "$"),
            new Sample("TIME(6)", "-838:59:58.000001"),
            new Sample(
                    "JSON",
                    "'{\"a\": [1, 2.5, \"é\"]}'",
                    "{\"a\":[1,2.5,\"é\"]}",
                    "replace($::text, ' ', '')",
                    "REPLACE($, ' ', '')"),
            Sample.bytes("BINARY(4)", "x'AB00CD00'", "AB00CD00"),
            Sample.bytes("BLOB", "x'00275CFF'", "00275CFF"),
            Sample.bytes("POINT", "POINT(1, 2)", "000000000101000000000000000000F03F0000000000000040"));

    private Samples() {}

    /** Creates {@code sample}, and changes rows, a key and the columns. */
    static void write(MySqlServer source, String schema) {
        String columns = each(at -> "c" + at + " " + COLUMNS.get(at).type());
        String values = each(at -> COLUMNS.get(at).literal());
        source.execute(
                "USE " + schema,
                "SET time_zone = '+00:00'",
                "CREATE TABLE sample (id INT PRIMARY KEY, " + columns + ")",
                "INSERT INTO sample VALUES (1, " + values + "), (2, " + values + ")",
                "INSERT INTO sample (id) VALUES (3)",
                "DELETE FROM sample WHERE id = 2",
                "ALTER TABLE sample ADD COLUMN added VARCHAR(9)",
                "UPDATE sample SET id = 4, added = 'new' WHERE id = 1");
    }

    /** What {@link #read} gives once the target equals the source. */
    static List<String> expected() {
        return List.of(
                "3|null" + "|null".repeat(COLUMNS.size()),
                "4|new|" + COLUMNS.stream().map(Sample::text).collect(joining("|")));
    }

    static List<String> read(Target target, String schema) {
        String columns = each(at -> {
            Sample sample = COLUMNS.get(at);
            return target.pick("(" + sample.postgres() + ")::text", "CAST(" + sample.mysql() + " AS CHAR)")
                    .replace("$", "c" + at);
        });
        return target.rows("SELECT id, added, " + columns + " FROM " + schema + ".sample ORDER BY id");
    }

    private static String each(IntFunction<String> text) {
        return IntStream.range(0, COLUMNS.size()).mapToObj(text).collect(joining(", "));
    }
}
