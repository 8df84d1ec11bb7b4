package dev.millrace.support.load;

import dev.millrace.support.kafka.KafkaCluster;
import dev.millrace.support.node.Feed;
import dev.millrace.support.node.FeedRequest;
import dev.millrace.support.node.Node;
import dev.millrace.support.oracle.Outcome;

/** A feed that carries a write load into a cluster. Closing it deletes the feed. */
public final class Flow implements AutoCloseable {

    private final WriteLoad load;
    private final KafkaCluster kafka;
    private final FeedRequest request;
    private final Feed feed;

    /** Creates the feed. The load must not have committed any row yet. */
    public Flow(Node node, WriteLoad load, KafkaCluster kafka, FeedRequest request) {
        this.load = load;
        this.kafka = kafka;
        this.request = request;
        this.feed = node.api().create(request);
    }

    public Feed feed() {
        return feed;
    }

    public String topicOf(String table) {
        return request.topicOf(table);
    }

    /** Stops the load, and reads Kafka as soon as the checkpoint claims that all of it is there. */
    public Outcome awaitOutcome() {
        load.stop();
        feed.awaitCheckpoint(load.lastCommit());
        return Outcome.read(
                load.history(),
                kafka.reader(load.tables().stream().map(this::topicOf).toList()));
    }

    @Override
    public void close() {
        feed.delete();
    }
}
