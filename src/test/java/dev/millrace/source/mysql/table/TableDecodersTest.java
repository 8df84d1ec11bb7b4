package dev.millrace.source.mysql.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import dev.millrace.change.Table;
import dev.millrace.change.TableName;
import dev.millrace.support.mysql.Flavour;
import dev.millrace.support.mysql.OnEachFlavour;
import dev.millrace.support.mysql.OnEachFlavour.SkipUnavailable;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class TableDecodersTest {

    @OnEachFlavour
    void aVersionKeepsItsInstanceUntilDdl(Flavour flavour) {
        try (var capture = new Capture(flavour.shared())) {
            Table first = insert(capture.execute("CREATE TABLE t (id INT DEFAULT 1)"));
            assertThat(insert(capture.execute("FLUSH LOCAL TABLES t"))).isSameAs(first);

            capture.execute("ALTER TABLE t ALTER id SET DEFAULT 2");
            capture.decoders.invalidate(new TableName(capture.schema, "T"));
            assertThat(insert(capture).columns().get(0).defaultValue()).isEqualTo("2");

            capture.execute("ALTER TABLE t ALTER id SET DEFAULT 3");
            capture.decoders.invalidate(TableName.ofSchema(capture.schema));
            assertThat(insert(capture).columns().get(0).defaultValue()).isEqualTo("3");

            assertThat(insert(capture.execute("ALTER TABLE t ADD unannounced INT"))
                            .columns())
                    .hasSize(2);
        }
    }

    @OnEachFlavour
    void theCacheDropsTheTableThatHasGoneUnusedLongest(Flavour flavour) {
        try (var capture = new Capture(flavour.shared())) {
            List.of("a", "b", "c")
                    .forEach(name -> capture.execute(
                            "CREATE TABLE " + name + " (id INT)", "INSERT INTO " + name + " VALUES (1)"));
            List<byte[]> maps = capture.events().stream()
                    .filter(event -> event.type() == Capture.TABLE_MAP)
                    .map(Capture.Event::body)
                    .toList();
            long roomForTwo = 1500;
            var decoders = new TableDecoders(flavour == Flavour.MARIADB, capture, capture.selection(), roomForTwo);
            TableMap a = decoders.map(maps.get(0));
            TableMap b = decoders.map(maps.get(1));
            decoders.map(maps.get(0));
            decoders.map(maps.get(2));
            assertThat(decoders.map(maps.get(0))).isSameAs(a);
            assertThat(decoders.map(maps.get(1))).isNotSameAs(b);
        }
    }

    @OnEachFlavour
    void anUnselectedTableIsNeitherParsedNorLookedUp(Flavour flavour) {
        try (var capture = new Capture(flavour.shared())) {
            byte[] map = capture.execute("CREATE TABLE t (id INT)", "INSERT INTO t VALUES (1)")
                    .events()
                    .get(0)
                    .body();
            byte[] damaged = Arrays.copyOf(map, map.length - 4);
            TableMap unselected =
                    new TableDecoders(flavour == Flavour.MARIADB, null, name -> false, Long.MAX_VALUE).map(damaged);
            assertThat(unselected.name()).isEqualTo(new TableName(capture.schema, "t"));
            assertThat(unselected.selected()).isFalse();
            assertThatThrownBy(capture.decoders.map(damaged)::decoder).isInstanceOf(FeedException.class);
        }
    }

    @OnEachFlavour
    void aRowImageThatLacksColumnsIsRefused(Flavour flavour) {
        try (var capture = new Capture(flavour.shared())) {
            capture.execute("CREATE TABLE t (id INT PRIMARY KEY, v TEXT)", "INSERT INTO t VALUES (1, 'a')")
                    .rows();
            for (String image : List.of("MINIMAL", "NOBLOB")) {
                capture.execute("SET binlog_row_image = " + image, "UPDATE t SET id = id + 1");
                assertThatThrownBy(capture::rows).isInstanceOfSatisfying(FeedException.class, failure -> {
                    assertThat(failure.code()).isEqualTo(ErrorCode.MYSQL_CONFIG);
                    assertThat(failure.isRetriable()).isFalse();
                    assertThat(failure.message()).contains(capture.schema + ".t", "'v'");
                    assertThat(failure.remedy()).contains("SET GLOBAL binlog_row_image = 'FULL'");
                });
            }
        }
    }

    @Test
    void compressedEventsAreReadAndTableMapsWithoutNamesRefused() {
        try (var server = SkipUnavailable.assume(Flavour.MARIADB).start("--log-bin-compress");
                var capture = new Capture(server)) {
            List<Capture.Event> events = capture.execute(
                            "CREATE TABLE t (v TEXT)",
                            "INSERT INTO t VALUES (REPEAT('a', 2000))",
                            "UPDATE t SET v = REPEAT('b', 2000)",
                            "DELETE FROM t")
                    .events();
            assertThat(events).extracting(Capture.Event::type).contains(166, 167, 168);
            assertThat(capture.decode(events))
                    .extracting(row -> row.values().get(0))
                    .containsExactly("a".repeat(2000), "b".repeat(2000), "b".repeat(2000));

            for (String metadata : List.of("MINIMAL", "NO_LOG")) {
                capture.execute("SET GLOBAL binlog_row_metadata = " + metadata, "INSERT INTO t VALUES ('c')");
                assertThatThrownBy(capture::rows)
                        .isInstanceOf(FeedException.class)
                        .hasMessageContainingAll(capture.schema + ".t", "binlog_row_metadata");
            }
        }
    }

    private static Table insert(Capture capture) {
        return capture.execute("INSERT INTO t () VALUES ()").rows().get(0).table();
    }
}
