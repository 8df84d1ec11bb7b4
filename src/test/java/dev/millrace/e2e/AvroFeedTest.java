package dev.millrace.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.support.kafka.KafkaCluster;
import dev.millrace.support.mysql.Flavour;
import dev.millrace.support.node.EmbeddedNode;
import org.junit.jupiter.api.Test;

class AvroFeedTest {

    @Test
    void checksumsHoldThroughANewColumnARegistryOutageAndAnIncompatibleSchema() {
        try (var node = new EmbeddedNode();
                var feed = new AvroFeed(node, Flavour.MARIADB.shared(), KafkaCluster.sharedThree())) {
            feed.addTables(5);
            feed.addColumn();
            feed.loseRegistry();
            feed.regainRegistry();
            feed.assertNothingWasReplayed();
            feed.changeIncompatiblyAndResume();

            assertThat(feed.verify()).as("Verified checksums").isGreaterThan(50);
        }
    }
}
