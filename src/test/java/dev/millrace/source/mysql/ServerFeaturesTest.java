package dev.millrace.source.mysql;

import static dev.millrace.source.mysql.Shop.inserted;
import static dev.millrace.source.mysql.Shop.insertion;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.change.Checkpoint;
import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import dev.millrace.change.SchemaChange;
import dev.millrace.config.ReplicaConfig.Integrity;
import dev.millrace.pipeline.SourceConnector.Inspection;
import dev.millrace.pipeline.StartPoint;
import dev.millrace.support.mysql.Flavour;
import dev.millrace.support.mysql.OnEachFlavour;
import dev.millrace.support.mysql.OnEachFlavour.SkipUnavailable;
import dev.millrace.support.mysql.SqlSession;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Logs that are out of the ordinary, as a server's settings or its disk make them. */
class ServerFeaturesTest {

    @Test
    void aGapInMysqlsGtidsIsKeptAndFilledLater() {
        try (var shop = new Shop(PrivateServers.of(SkipUnavailable.assume(Flavour.MYSQL)))) {
            TestFeed feed = shop.feed.startNow();
            UUID origin = UUID.randomUUID();
            for (int number : new int[] {1, 2, 3, 5}) {
                shop.sql.execute("SET gtid_next = '" + origin + ":" + number + "'", insertion(number));
            }
            assertThat(feed.received(4).checkpoint().position().text()).contains(origin + ":1-3:5");
            feed.stop();
            shop.sql.execute("SET gtid_next = '" + origin + ":4'", insertion(4));

            assertThat(feed.resume().received(1).described()).isEqualTo(inserted(4));
            assertThat(feed.checkpoint().position().text()).isEqualTo(shop.gtidEnd());
        }
    }

    @Test
    void taggedGtidsAndThoseOfABackupAreKnownAtTheHeadOfAFile() {
        try (var shop = new Shop(PrivateServers.of(SkipUnavailable.assume(Flavour.MYSQL)))) {
            UUID origin = UUID.randomUUID();
            shop.sql.execute("SET gtid_next = '" + origin + ":only_tagged:1'", insertion(1));
            shop.sql.execute("SET gtid_next = 'AUTOMATIC:first'", insertion(2));
            shop.sql.execute("SET gtid_next = 'AUTOMATIC:second'", insertion(3), "FLUSH BINARY LOGS");
            shop.sql.execute("SET GLOBAL gtid_purged = '+" + UUID.randomUUID() + ":1-9'");
            try (SqlSession early = XaTest.prepare(shop, "'tags'", 4)) {
                shop.feed.startNow();
                early.execute("XA COMMIT 'tags'");
            }

            assertThat(shop.feed.received(1).described()).isEqualTo(inserted(4));
            assertThat(shop.feed.checkpoint().position().text()).isEqualTo(shop.gtidEnd());
        }
    }

    @Test
    void mariaDbsDomainsMoveApartAndASequenceMayFall() {
        try (var shop = new Shop(PrivateServers.of(Flavour.MARIADB))) {
            TestFeed feed = shop.feed.startNow();
            try (SqlSession prepared = XaTest.prepare(shop, "'domains'", 1)) {
                shop.sql.execute("SET gtid_domain_id = 7, gtid_seq_no = 100", insertion(2));
                feed.received(1).stop();
                shop.sql.execute("SET server_id = 999, gtid_seq_no = 50", insertion(3));
                shop.sql.execute("SET gtid_domain_id = 3", insertion(4));
                prepared.execute("XA COMMIT 'domains'");
            }

            assertThat(feed.resume().received(3).described()).isEqualTo(inserted(3, 4, 1));
            assertThat(feed.checkpoint().position().text()).contains("7-999-50").isEqualTo(shop.gtidEnd());
        }
    }

    @Test
    void withoutGtidsMysqlIsReadByFileAndSaysSo() {
        try (var shop = new Shop(PrivateServers.of(SkipUnavailable.assume(Flavour.MYSQL)))) {
            Checkpoint byGtid = shop.feed.now();
            setGtidMode(shop, "ON_PERMISSIVE", "OFF_PERMISSIVE", "OFF");
            try {
                Inspection inspection = shop.feed.inspect(new StartPoint.Now());
                assertThat(inspection.warnings()).singleElement().asString().contains("GTIDs are off");
                assertThat(inspection.start().position().text()).isEqualTo(shop.fileEnd());
                shop.sql.execute(insertion(1), "FLUSH BINARY LOGS", "TRUNCATE item");

                assertThat(shop.feed.startAt(inspection.start()).received(2).described())
                        .containsExactly("INSERT item [1, NULL]", "TRUNCATE_TABLE item");
                assertThat(shop.feed.startAt(byGtid).failure().message()).contains("does not use GTIDs");
            } finally {
                setGtidMode(shop, "OFF_PERMISSIVE", "ON_PERMISSIVE", "ON");
                shop.feed.stop();
                shop.purge();
            }
        }
    }

    @Test
    void readsMariaDbsCompressedEvents() {
        try (var shop = new Shop(PrivateServers.of(Flavour.MARIADB))) {
            TestFeed feed = shop.feed.startNow();
            String text = "z".repeat(2000);
            shop.sql.execute("SET GLOBAL log_bin_compress = ON");
            shop.sql.execute("INSERT INTO item VALUES (1, '" + text + "')", "ALTER TABLE item COMMENT '" + text + "'");
            shop.sql.execute("SET GLOBAL log_bin_compress = OFF");

            assertThat(feed.received(2).described().get(0)).isEqualTo("INSERT item [1, " + text + "]");
            assertThat(((SchemaChange) feed.changes().get(1)).sql()).endsWith(text + "'");
        }
    }

    @OnEachFlavour
    void filesWithAndWithoutChecksumsMayAlternate(Flavour flavour) {
        try (var shop = new Shop(PrivateServers.of(flavour))) {
            TestFeed feed = shop.feed.startNow();
            shop.sql.execute("SET GLOBAL binlog_checksum = NONE", insertion(1));
            feed.received(1).resume();
            shop.sql.execute(insertion(2), "SET GLOBAL binlog_checksum = CRC32", insertion(3));

            assertThat(feed.received(2).described()).isEqualTo(inserted(2, 3));
            assertThat(feed.checkpoint().position().text()).isEqualTo(shop.gtidEnd());
        }
    }

    @OnEachFlavour
    void aFlippedBitFailsTheChecksumWhereThatIsAskedFor(Flavour flavour) throws IOException {
        try (var shop = new Shop(PrivateServers.of(flavour))) {
            TestFeed feed = shop.feed;
            Checkpoint start = feed.now();
            shop.sql.execute("BEGIN", insertion(1), "INSERT INTO item VALUES (2, 'a sound value')", insertion(3));
            shop.sql.execute("COMMIT");
            Path file = shop.server.dataDirectory().resolve(shop.fileEnd().split(":", 3)[1]);
            shop.sql.execute("FLUSH BINARY LOGS");
            try (var log = new RandomAccessFile(file.toFile(), "rw")) {
                log.seek(Files.readString(file, ISO_8859_1).lastIndexOf("sound value"));
                log.write('r');
            }

            FeedException failure = feed.startAt(start).failure();
            assertThat(failure.code()).isEqualTo(ErrorCode.CORRUPTED_DATA);
            assertThat(failure.culprit().orElseThrow().table()).isEqualTo(shop.schema + ".item");
            assertThat(feed.resumeSkipping(failure).received(2).described()).isEqualTo(inserted(1, 3));
            assertThat(feed.changes()).noneMatch(change -> change.commit().corrupted());

            for (var lenient : List.of(new Integrity(true, false), new Integrity(false, false))) {
                feed.integrity = lenient;
                assertThat(feed.startAt(start).received(3).described()).contains("INSERT item [2, a round value]");
                assertThat(feed.changes()).allMatch(change -> change.commit().corrupted() == lenient.checked());
            }
        }
    }

    @OnEachFlavour
    void anIncidentStopsOnlyTheFeedsThatPassIt(Flavour flavour) {
        try (var shop = new Shop(PrivateServers.of(flavour))) {
            shop.sql.execute("CREATE TABLE _myisam (id INT, name TEXT) ENGINE=MyISAM");
            TestFeed feed = shop.feed.startNow();
            shop.sql.execute("SET GLOBAL binlog_stmt_cache_size = 4096, GLOBAL max_binlog_stmt_cache_size = 4096");
            try (SqlSession overflowing = shop.session()) {
                assertThatThrownBy(() -> overflowing.execute("INSERT INTO _myisam VALUES (1, REPEAT('x', 60000))"))
                        .hasMessageContaining("max_binlog_stmt_cache_size");
            }
            shop.sql.execute(
                    "SET GLOBAL max_binlog_stmt_cache_size = DEFAULT, GLOBAL binlog_stmt_cache_size = DEFAULT");
            shop.insert(1);

            FeedException failure = feed.failure();
            assertThat(failure.message()).contains("incident");
            assertThat(feed.resumeSkipping(failure).received(1).described()).isEqualTo(inserted(1));

            feed.stop();
            feed.skips.clear();
            shop.insert(2);
            assertThat(feed.resume().received(1).described()).isEqualTo(inserted(2));
            feed.stop();
            shop.purge();
        }
    }

    @OnEachFlavour
    void theSessionOutlastsTheServersPatienceWithASlowReader(Flavour flavour) {
        try (var shop = new Shop(PrivateServers.of(flavour))) {
            TestFeed feed = shop.feed;
            feed.memory = 1 << 20;
            Checkpoint start = feed.now();
            // More than the sockets' buffers hold.
            for (int id = 1; id <= 30; id++) {
                shop.sql.execute("INSERT INTO item VALUES (" + id + ", REPEAT('x', 1000000))");
            }
            shop.sql.execute("SET GLOBAL net_write_timeout = 1");
            try {
                feed.hold(true);
                feed.startAt(start).until(() -> feed.budget().isExhausted());
                TestFeed.letPass(2500);
                feed.hold(false);

                assertThat(feed.received(30).changes()).hasSize(30);
            } finally {
                shop.sql.execute("SET GLOBAL net_write_timeout = DEFAULT");
                feed.stop();
                shop.purge();
            }
        }
    }

    private static void setGtidMode(Shop shop, String... steps) {
        for (String mode : steps) {
            shop.sql.execute("SET GLOBAL gtid_mode = " + mode);
        }
    }
}
