package dev.millrace.source.mysql;

import static dev.millrace.source.mysql.Shop.inserted;
import static dev.millrace.source.mysql.Shop.insertion;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.change.Change;
import dev.millrace.change.Checkpoint;
import dev.millrace.pipeline.StartPoint;
import dev.millrace.source.mysql.position.BinlogPosition;
import dev.millrace.support.mysql.Flavour;
import dev.millrace.support.mysql.OnEachFlavour;
import dev.millrace.support.mysql.SqlSession;
import java.util.List;

class XaTest {

    @OnEachFlavour
    void rowsComeAtTheCommitAndNeverAfterARollback(Flavour flavour) {
        try (var shop = new Shop(flavour)) {
            TestFeed feed = shop.feed.startNow();
            try (SqlSession kept = prepare(shop, "'kept', 'branch', 7", 1);
                    SqlSession dropped = prepare(shop, "'dropped'", 2)) {
                shop.sql.execute("XA START 'one'", insertion(3), "XA END 'one'", "XA COMMIT 'one' ONE PHASE");
                shop.sql.execute("XA START 'empty'", "SELECT * FROM item", "XA END 'empty'");
                shop.sql.execute("XA PREPARE 'empty'", "XA COMMIT 'empty'");
                dropped.execute("XA ROLLBACK 'dropped'");
                kept.execute("XA COMMIT 'kept', 'branch', 7");
            }
            shop.insert(4);

            assertThat(feed.received(3).described()).isEqualTo(inserted(3, 1, 4));
            assertThat(BinlogPosition.of(feed.checkpoint().position()).oldestXa())
                    .isNull();
        }
    }

    @OnEachFlavour
    void preparedRowsOutliveARestartThatRepeatsNothingAndMovesNoTso(Flavour flavour) {
        try (var shop = new Shop(flavour)) {
            TestFeed feed = shop.feed;
            int id = 0;
            for (String spelling : List.of("gtid", "file")) {
                String end = spelling.equals("gtid") ? shop.gtidEnd() : shop.fileEnd();
                feed.startAt(feed.locate(new StartPoint.AtPosition("start_position", end)));
                id += 10;
                Checkpoint whilePrepared;
                try (SqlSession kept = prepare(shop, "'kept'", id + 1);
                        SqlSession dropped = prepare(shop, "'dropped'", id + 2)) {
                    shop.insert(id + 3);
                    feed.received(1).stop();
                    whilePrepared = feed.checkpoint();
                    shop.insert(id + 4);
                    dropped.execute("XA ROLLBACK 'dropped'");
                    kept.execute("XA COMMIT 'kept'");
                }
                assertThat(BinlogPosition.of(whilePrepared.position())
                                .readFrom()
                                .text())
                        .isEqualTo(end);

                List<Change> first = feed.resume().received(2).changes();
                assertThat(feed.described()).isEqualTo(inserted(id + 4, id + 1));

                var beforeCommit = new Checkpoint(
                        first.get(1).commit().start(), first.get(1).commit().ts() - 1);
                assertThat(feed.startAt(beforeCommit).received(1).changes())
                        .extracting(Change::mark)
                        .containsExactly(first.get(1).mark());
            }
        }
    }

    @OnEachFlavour
    void severalPreparedTransactionsShareTheBudget(Flavour flavour) {
        try (var shop = new Shop(flavour)) {
            TestFeed feed = shop.feed;
            feed.memory = 100_000;
            feed.startNow();
            try (SqlSession first = shop.session();
                    SqlSession second = shop.session()) {
                first.execute("XA START 'a'", "INSERT INTO item VALUES (1, REPEAT('a', 50000))", "XA END 'a'");
                second.execute("XA START 'b'", "INSERT INTO item VALUES (2, REPEAT('b', 50000))", "XA END 'b'");
                first.execute("XA PREPARE 'a'");
                second.execute("XA PREPARE 'b'");
                feed.until(() ->
                        feed.spillSpace().used() > 100_000 && feed.budget().used() == 0);
                first.execute("XA COMMIT 'a'");
                second.execute("XA COMMIT 'b'");
            }
            assertThat(feed.received(2).described())
                    .containsExactly(
                            "INSERT item [1, " + "a".repeat(50_000) + "]",
                            "INSERT item [2, " + "b".repeat(50_000) + "]");
        }
    }

    /** Returns the session that must decide it. */
    static SqlSession prepare(Shop shop, String xid, int id) {
        return shop.session().execute("XA START " + xid, insertion(id), "XA END " + xid, "XA PREPARE " + xid);
    }
}
