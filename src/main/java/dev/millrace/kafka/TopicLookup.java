package dev.millrace.kafka;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.LeaderNotAvailableException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import reactor.core.publisher.Mono;

/** One look at a batch of topics. Only those that are visible come back as facts. */
public final class TopicLookup {

    /** Few enough that a topic with waiting rows is never long behind the others. */
    public static final int MAX_TOPICS = 250;

    private TopicLookup() {}

    public static Mono<Answers<TopicFacts>> of(ClusterAdmin admin, Collection<String> topics) {
        return admin.describe(topics).flatMap(described -> {
            var found = new Answers<TopicFacts>(new HashMap<>(), new HashMap<>(described.errors()));
            var led = new HashMap<String, TopicDescription>();
            described.values().forEach((topic, description) -> {
                if (isLed(description)) {
                    led.put(topic, description);
                } else {
                    found.errors().put(topic, new LeaderNotAvailableException("A partition has no leader"));
                }
            });
            return led.isEmpty()
                    ? Mono.just(found)
                    : admin.configs(led.keySet()).map(configs -> add(led, configs, found));
        });
    }

    /** Whether the broker that answered has not heard of the topic, which may exist all the same. */
    public static boolean isUnknown(Throwable error) {
        return error instanceof UnknownTopicOrPartitionException;
    }

    public static boolean isLeaderless(Throwable error) {
        return error instanceof LeaderNotAvailableException;
    }

    private static Answers<TopicFacts> add(
            Map<String, TopicDescription> led, Answers<Config> configs, Answers<TopicFacts> found) {
        led.forEach((topic, description) -> {
            Throwable error = configs.errors().get(topic);
            if (error == null
                    || error instanceof AuthorizationException
                    || error instanceof UnsupportedVersionException) {
                List<Integer> leaders = description.partitions().stream()
                        .map(partition -> partition.leader().id())
                        .toList();
                Config config = configs.values().getOrDefault(topic, new Config(List.of()));
                found.values()
                        .put(topic, TopicFacts.of(topic, idOf(description), leaders, config, isWritable(description)));
            } else {
                found.errors().put(topic, error);
            }
        });
        return found;
    }

    private static String idOf(TopicDescription topic) {
        return topic.topicId().equals(Uuid.ZERO_UUID) ? "" : topic.topicId().toString();
    }

    private static boolean isWritable(TopicDescription topic) {
        Set<AclOperation> allowed = topic.authorizedOperations();
        return allowed == null || !allowed.contains(AclOperation.DESCRIBE) || allowed.contains(AclOperation.WRITE);
    }

    private static boolean isLed(TopicDescription topic) {
        return !topic.partitions().isEmpty()
                && topic.partitions().stream()
                        .allMatch(partition -> partition.leader() != null
                                && partition.leader().id() != Node.noNode().id());
    }
}
