package dev.millrace.source.mysql;

import static dev.millrace.source.mysql.Shop.insertion;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.change.Checkpoint;
import dev.millrace.change.SchemaChange;
import dev.millrace.change.TableName;
import dev.millrace.support.mysql.Flavour;
import dev.millrace.support.mysql.OnEachFlavour;
import java.util.Locale;
import org.junit.jupiter.api.Test;

class SchemaChangeTest {

    @OnEachFlavour
    void oldRowsKeepTheShapeThatTheyHad(Flavour flavour) {
        try (var shop = new Shop(flavour)) {
            Checkpoint start = shop.feed.now();
            shop.sql.execute(insertion(1), "ALTER TABLE item ADD COLUMN x INT DEFAULT 7 FIRST", insertion(2));

            assertThat(shop.feed.startAt(start).received(3).described())
                    .containsExactly("INSERT item [1, NULL]", "ADD_COLUMN item", "INSERT item [7, 2, NULL]");
        }
    }

    @OnEachFlavour
    void aTableSwappedWithItsShadowGoesOnInTheNewShape(Flavour flavour) {
        try (var shop = new Shop(flavour)) {
            TestFeed feed = shop.feed.startNow();
            shop.sql.execute(
                    "CREATE TABLE _item_new (id INT PRIMARY KEY, name TEXT, extra INT DEFAULT 5)",
                    "INSERT INTO _item_new (id) VALUES (1)",
                    "RENAME TABLE item TO _item_old, _item_new TO item",
                    "INSERT INTO _item_old (id) VALUES (9)",
                    insertion(2));

            assertThat(feed.received(3).described())
                    .containsExactly("RENAME_TABLE _item_old", "RENAME_TABLE item", "INSERT item [2, NULL, 5]");
            assertThat(((SchemaChange) feed.changes().get(0)).renamedFrom())
                    .isEqualTo(new TableName(shop.schema, "item"));
            feed.stop();
            shop.insert(3);
            assertThat(feed.resume().received(1).described()).containsExactly("INSERT item [3, NULL, 5]");
        }
    }

    @OnEachFlavour
    void statementsThatChangeNoSelectedTablePassUnseen(Flavour flavour) {
        try (var shop = new Shop(flavour)) {
            TestFeed feed = shop.feed.startNow();
            shop.sql.execute(
                    "FLUSH TABLE item",
                    "ANALYZE TABLE item",
                    "CREATE TABLE _odd (id INT DEFAULT (1 + 2), CHECK (id > 0))",
                    "CREATE PROCEDURE fill() BEGIN INSERT INTO item (id) VALUES (1); COMMIT; END",
                    "CREATE USER " + shop.schema + " IDENTIFIED BY 'not for the sink'",
                    "DROP USER " + shop.schema,
                    "CALL fill()");

            assertThat(feed.received(1).described()).isEqualTo(Shop.inserted(1));
        }
    }

    @OnEachFlavour
    void createTableSelectGivesTheTableAndThenItsRows(Flavour flavour) {
        try (var shop = new Shop(flavour)) {
            shop.insert(1);
            TestFeed feed = shop.feed.startNow();
            shop.sql.execute("CREATE TABLE copy (PRIMARY KEY (id)) SELECT * FROM item");

            assertThat(feed.received(2).described()).containsExactly("CREATE_TABLE copy", "INSERT copy [1, NULL]");
            assertThat(((SchemaChange) feed.changes().get(0)).sql())
                    .contains("`copy`")
                    .doesNotContain("TRANSACTION");
        }
    }

    @OnEachFlavour
    void aStatementIsDecodedInItsSessionsCharset(Flavour flavour) {
        try (var shop = new Shop(flavour)) {
            TestFeed feed = shop.feed.startNow();
            // The driver goes on sending UTF-8, and the server reads the two bytes of the letter as latin1.
            shop.sql.execute("SET session_track_system_variables = ''");
            shop.sql.execute("SET auto_increment_increment = 2, character_set_client = latin1");
            shop.sql.execute("ALTER TABLE item COMMENT 'é'");

            assertThat(((SchemaChange) feed.received(1).changes().get(0)).sql())
                    .isEqualTo("ALTER TABLE item COMMENT 'Ã©'");
        }
    }

    @Test
    void namesAreInLowerCaseWhereTheServerKeepsThemSo() {
        try (var shop = new Shop(PrivateServers.of(Flavour.MARIADB))) {
            TestFeed feed = shop.feed.startNow();
            shop.sql.execute("RENAME TABLE " + shop.schema.toUpperCase(Locale.ROOT) + ".Item TO Parts");
            shop.sql.execute("INSERT INTO PARTS (id) VALUES (1)");

            assertThat(feed.received(2).described()).containsExactly("RENAME_TABLE parts", "INSERT parts [1, NULL]");
            assertThat(((SchemaChange) feed.changes().get(0)).renamedFrom())
                    .isEqualTo(new TableName(shop.schema, "item"));
        }
    }

    @Test
    void mariaDbsTwoPhaseAlterCountsOnceAndOnlyIfItCommits() {
        try (var shop = new Shop(Flavour.MARIADB)) {
            shop.sql.execute("INSERT INTO item VALUES (1, 'same'), (2, 'same')", "SET binlog_alter_two_phase = ON");
            TestFeed feed = shop.feed.startNow();
            assertThatThrownBy(() -> shop.sql.execute("ALTER TABLE item ADD UNIQUE (name(4))"))
                    .hasMessageContaining("Duplicate");
            shop.sql.execute("ALTER TABLE item ADD COLUMN x INT", insertion(3));

            assertThat(feed.received(2).described()).containsExactly("ADD_COLUMN item", "INSERT item [3, NULL, NULL]");
        }
    }
}
