package dev.millrace.support.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.support.kafka.KafkaTap.Disguise;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The fault tests prove nothing unless these faults really reach a client. */
class KafkaClusterTest {

    private final KafkaCluster kafka = KafkaCluster.sharedThree();
    private final Map<String, Object> client = Map.of("bootstrap.servers", kafka.bootstrap(), "client.id", "probe");
    private final Admin admin = Admin.create(client);

    @AfterEach
    void heal() {
        admin.close();
        kafka.heal();
    }

    @Test
    void aHiddenTopicIsUnknownOrLeaderlessUntilRevealed() throws Exception {
        kafka.createTopic("rig-hidden", 2);
        kafka.awaitMetadata();

        kafka.tap().hide("rig-hidden"::equals, Disguise.UNKNOWN);
        assertThatThrownBy(() -> partitions("rig-hidden")).hasCauseInstanceOf(UnknownTopicOrPartitionException.class);

        kafka.tap().hide("rig-hidden"::equals, Disguise.LEADERLESS);
        assertThat(partitions("rig-hidden")).hasSize(2).allMatch(partition -> partition.leader() == null);
        try (var producer = producer()) {
            assertThat(producer.partitionsFor("rig-hidden")).hasSize(2).allMatch(info -> info.leader() == null);
        }

        kafka.tap().reveal();
        assertThat(partitions("rig-hidden")).hasSize(2).allMatch(partition -> partition.leader() != null);
    }

    @Test
    void requestsAreRecordedWithTheirClientAndTopics() throws Exception {
        kafka.createTopic("rig-recorded", 1);
        kafka.tap().record();
        try (var producer = producer()) {
            producer.send(new ProducerRecord<>("rig-recorded", "a")).get();
        }

        assertThat(kafka.tap().requests(ApiKeys.PRODUCE))
                .anyMatch(request ->
                        request.clientId().equals("probe") && request.topics().equals(List.of("rig-recorded")));
        assertThat(kafka.records("rig-recorded")).hasSize(1);
    }

    @Test
    void aDeniedOperationIsRefusedUntilAllowed() throws Exception {
        var topic = List.of(new NewTopic("rig-denied", 1, (short) 1));

        kafka.deny("rig-denied", AclOperation.CREATE);
        assertThatThrownBy(admin.createTopics(topic).all()::get).hasCauseInstanceOf(TopicAuthorizationException.class);

        kafka.allowAll("rig-denied");
        assertThat(admin.createTopics(topic).numPartitions("rig-denied").get()).isEqualTo(1);
    }

    private List<TopicPartitionInfo> partitions(String topic) throws Exception {
        return admin.describeTopics(List.of(topic))
                .allTopicNames()
                .get()
                .get(topic)
                .partitions();
    }

    private KafkaProducer<String, String> producer() {
        return new KafkaProducer<>(client, new StringSerializer(), new StringSerializer());
    }
}
