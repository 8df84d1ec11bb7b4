package dev.millrace.source.mysql.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.support.mysql.Flavour;
import dev.millrace.support.mysql.OnEachFlavour.SkipUnavailable;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** MySQL's binary JSON. */
class JsonTest {

    private Capture capture;

    @BeforeEach
    void createTable() {
        capture = new Capture(SkipUnavailable.assume(Flavour.MYSQL).shared());
        capture.execute("CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, other JSON, j JSON NOT NULL)");
    }

    @AfterEach
    void close() {
        if (capture != null) {
            capture.close();
        }
    }

    @Test
    void keysComeInByteOrder() {
        capture.execute("INSERT INTO t (j) VALUES ('{\"é\":0,\"b\":[2.0,null],\"aa\":1,\"\":{}}')");
        assertThat(capture.values().get(0)).endsWith("{\"\": {}, \"aa\": 1, \"b\": [2.0, null], \"é\": 0}");
    }

    @Test
    void scalarsAndOpaqueValuesReadAsTheServerPrintsThem() {
        List<String> documents = List.of(
                "'[true, false, null, -1, 65535, -70000, 4294967295, -9223372036854775808, 18446744073709551615]'",
                "'[0.0, -0.0, 1e14, 1e15, 1.5e300, 1e-15, 1e-16, 123456789012345678.0, 0.1]'",
                "JSON_ARRAY(CONVERT(x'00011F7F225C2F080C0A0D09F09F9880' USING utf8mb4))",
                "JSON_ARRAY(-12.50, 0.000, DATE '2031-04-05', TIME '-838:00:01.5', TIMESTAMP '2031-04-05 06:07:08.09')",
                "JSON_ARRAY(x'00FF', b'101', CAST(REPEAT('z', 200) AS BINARY))",
                "JSON_OBJECT('a', REPEAT('x', 70000), 'b', JSON_ARRAY(70000, -70000, REPEAT('y', 70000), 1))",
                "CONCAT(REPEAT('[', 99), REPEAT(']', 99))",
                "'\"alone\"'");
        documents.forEach(document -> capture.execute("INSERT INTO t (j) VALUES (" + document + ")"));
        capture.execute("INSERT IGNORE INTO t (j) VALUES (NULL)");
        assertThat(capture.values()).containsExactlyElementsOf(capture.session.query("SELECT * FROM t ORDER BY id"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "PARTIAL_JSON"})
    void editsInPlaceAndLoggedAsDiffsGiveTheWholeDocument(String options) {
        capture.execute(
                "SET binlog_row_value_options = '" + options + "'", """
                INSERT INTO t VALUES (1, '[0]', JSON_OBJECT('a', 'longword', 'b', 'z', 'pad', REPEAT('x', 300),
                  'l', JSON_ARRAY(1, 'two', JSON_OBJECT('k "é".', 'value'), 4, 5), 'größe', 1))""", "INSERT INTO t SELECT 2, NULL, j FROM t");
        capture.rows();
        var types = new ArrayList<Integer>();
        for (String edit : List.of(
                "j = JSON_SET(j, '$.a', 'q')",
                "j = JSON_REMOVE(j, '$.a')",
                "j = JSON_SET(j, '$.new', JSON_ARRAY(1.5), '$.new[1]', 2, '$.l[9]', true, '$.größe', 2)",
                "j = JSON_REPLACE(j, '$.l[2].\"k \\\\\"é\\\\\".\"', 'v', '$.l[last]', 7, '$.l[last-1]', 8)",
                "j = JSON_REMOVE(JSON_SET(j, '$.b[0]', 'y'), '$.l[0]', '$.l[last]'), other = JSON_SET(other, '$[0]', 1)",
                "j = JSON_SET(j, '$.b[1]', 'wrapped', '$.l[last-9]', 'front')",
                "j = JSON_SET(j, '$.missing.deep', 1), id = id + 10")) {
            capture.execute("UPDATE t SET " + edit + " ORDER BY id");
            List<Capture.Event> events = capture.events();
            events.forEach(event -> types.add(event.type()));
            assertThat(trees(capture.decode(events).stream()
                            .map(Capture.Decoded::values)
                            .toList()))
                    .as(edit)
                    .isEqualTo(trees(capture.session.query("SELECT * FROM t ORDER BY id")));
        }
        assertThat(types.contains(RowsEvents.PARTIAL_UPDATE)).isEqualTo(!options.isEmpty());
    }

    private static List<JsonNode> trees(List<List<String>> rows) {
        return rows.stream()
                .map(row -> JsonMapper.shared().readTree(row.toString()))
                .toList();
    }
}
