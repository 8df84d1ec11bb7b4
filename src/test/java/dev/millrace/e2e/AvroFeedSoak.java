package dev.millrace.e2e;

import dev.millrace.support.kafka.KafkaCluster;
import dev.millrace.support.mysql.Flavour;
import dev.millrace.support.node.JarNode;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The jar with 2,000 tables in Avro, against three brokers. */
class AvroFeedSoak {

    @Test
    void twoThousandTablesAndAHotOne() {
        try (var figures = new Figures();
                KafkaCluster kafka = KafkaCluster.of(3).start();
                var node = new JarNode("-Xmx1g");
                var feed = new AvroFeed(node.start(), Flavour.MARIADB.shared(), kafka)) {
            int tables = Math.max(2, Figures.scaled(2000));
            figures.show("creating and delivering " + tables + " tables", Stage.timed(() -> feed.addTables(tables)));
            figures.show("adding a column", Stage.timed(feed::addColumn));
            figures.under(Duration.ofSeconds(10), "registry outage until warning", feed.loseRegistry());
            figures.under(Duration.ofSeconds(15), "healing until caught up", Stage.timed(feed::regainRegistry));
            feed.assertNothingWasReplayed();
            figures.show("failing and resuming", Stage.timed(feed::changeIncompatiblyAndResume));
            figures.show("verified checksums", feed.verify());
        }
    }
}
