package dev.millrace.e2e;

import dev.millrace.support.kafka.TopicReader;
import dev.millrace.support.load.WriteLoad;
import dev.millrace.support.mysql.Flavour;
import dev.millrace.support.mysql.MySqlServer;
import dev.millrace.support.node.EmbeddedNode;
import dev.millrace.support.node.Feed;
import dev.millrace.support.node.FeedRequest;
import dev.millrace.support.oracle.Outcome;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.testcontainers.junit.jupiter.Container;
import org.testcontainers.junit.jupiter.Testcontainers;
import org.testcontainers.kafka.KafkaContainer;

@Testcontainers(disabledWithoutDocker = true)
class ContainerKafkaTest {

    @Container
    private final KafkaContainer kafka = new KafkaContainer("apache/kafka:4.1.0");

    @Test
    void rowsReachKafkasOwnImage() {
        MySqlServer mysql = Flavour.MARIADB.shared();
        String brokers = kafka.getBootstrapServers();
        try (var node = new EmbeddedNode();
                var load = new WriteLoad(mysql)) {
            var request = FeedRequest.of("container", mysql.sourceUri(), load.schema(), brokers);
            Feed feed = node.api().create(request);
            for (int done = 0; done < 100; done++) {
                load.transact();
            }
            feed.awaitCaughtUp();

            var reader = new TopicReader(brokers, List.of(request.topicOf(WriteLoad.HOT)));
            Outcome.read(load.history(), reader).assertGuarantees();
        }
    }
}
