package dev.millrace.api;

import dev.millrace.feed.Feeds;
import dev.millrace.kafka.ClusterConnections;
import dev.millrace.kafka.KafkaClusters;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** The connections that this node holds. */
@RestController
@Tag(name = "Node")
final class ConnectionsController {

    private final KafkaClusters clusters;
    private final Feeds feeds;

    ConnectionsController(KafkaClusters clusters, Feeds feeds) {
        this.clusters = clusters;
        this.feeds = feeds;
    }

    record Connections(List<ClusterConnections> clusters, List<FeedConnections> changefeeds) {}

    record FeedConnections(String id, String sourceUri, int sourceConnections) {}

    @GetMapping(path = "/api/v2/connections", produces = MediaType.APPLICATION_JSON_VALUE)
    @Operation(summary = "Show the connections to each Kafka cluster against their bound, and to each feed's source")
    Connections connections() {
        return new Connections(
                clusters.connections(),
                feeds.list().stream()
                        .map(status -> new FeedConnections(
                                status.feed().id(),
                                status.feed().config().source().toString(),
                                status.sourceConnections()))
                        .toList());
    }
}
