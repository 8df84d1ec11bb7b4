package dev.millrace.api;

import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import dev.millrace.change.Obstacle;
import dev.millrace.feed.FeedStatus;
import dev.millrace.feed.Feeds;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.time.Clock;
import java.util.List;
import java.util.Objects;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.http.MediaType;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** TiCDC's routes about its cluster, answered for a cluster of one. */
@RestController
@RequestMapping(path = "/api/v2", produces = MediaType.APPLICATION_JSON_VALUE)
@Tag(name = "Node")
final class NodeController {

    private final Node node;
    private final Feeds feeds;
    private final TickHealth tick;
    private final Clock clock;
    private final ApplicationAvailability availability;
    private final LoggingSystem logging;

    NodeController(
            Node node,
            Feeds feeds,
            TickHealth tick,
            Clock clock,
            ApplicationAvailability availability,
            LoggingSystem logging) {
        this.node = node;
        this.feeds = feeds;
        this.tick = tick;
        this.clock = clock;
        this.availability = availability;
        this.logging = logging;
    }

    /** {@code liveness} is 0 while the node takes requests, and 1 while it stops. */
    record NodeStatus(
            String version, String gitHash, String id, String clusterId, long pid, boolean isOwner, int liveness) {}

    record Capture(String id, boolean isOwner, String address, String clusterId) {}

    record Processor(String keyspace, String namespace, String changefeedId, String captureId) {}

    record Timestamp(long timestamp, long logicTime) {}

    @GetMapping("/status")
    @Operation(summary = "Show this node's version and id")
    NodeStatus nodeStatus() {
        int liveness = availability.getReadinessState() == ReadinessState.ACCEPTING_TRAFFIC ? 0 : 1;
        return new NodeStatus(
                node.version(),
                "",
                node.id(),
                Node.DEFAULT,
                ProcessHandle.current().pid(),
                true,
                liveness);
    }

    @GetMapping("/health")
    @Operation(summary = "Answer 200 while the node supervises its feeds and saves their checkpoints")
    Done health() {
        if (!tick.isTicking()) {
            throw FeedException.fatal(ErrorCode.UNHEALTHY, "The status tick has stopped.", "Restart the node.");
        }
        if (feeds.list().stream()
                .map(FeedStatus::waitingOn)
                .filter(Objects::nonNull)
                .anyMatch(wait -> wait.obstacle().kind() == Obstacle.Kind.STORE)) {
            throw FeedException.fatal(
                    ErrorCode.UNHEALTHY,
                    "The state store is not saving checkpoints.",
                    "Check the disk that holds millrace.data-dir.");
        }
        return Done.EMPTY;
    }

    @GetMapping("/captures")
    @Operation(summary = "List the nodes")
    Listing<Capture> captures() {
        return Listing.of(List.of(new Capture(node.id(), true, node.address(), Node.DEFAULT)));
    }

    @GetMapping("/processors")
    @Operation(summary = "List the running feeds, each with its node")
    Listing<Processor> processors() {
        return Listing.of(feeds.list().stream()
                .filter(feed -> feed.state().isRunning())
                .map(feed ->
                        new Processor(Node.DEFAULT, Node.DEFAULT, feed.feed().id(), node.id()))
                .toList());
    }

    @PostMapping("/owner/resign")
    @Operation(summary = "Change nothing, since a single node stays the owner")
    Done resign() {
        return Done.EMPTY;
    }

    @PostMapping("/tso")
    @Operation(summary = "Show this node's clock; the TSO is timestamp times 262144")
    Timestamp tso() {
        return new Timestamp(clock.millis(), 0);
    }

    /** The libraries keep their levels, since their debug output holds credentials. */
    @PostMapping("/log")
    @Operation(summary = "Set the level of Millrace's own log lines, until the node restarts")
    Mono<Done> log(ServerHttpRequest request) {
        return Bodies.read(request, RequestTables.LOG, RequestTables.QUERY).map(fields -> {
            fields.require("log_level", "Set it to debug, info, warn or error.");
            fields.refuseIfFaulty();
            logging.setLogLevel(
                    "dev.millrace",
                    switch (fields.text("log_level").orElseThrow()) {
                        case "debug" -> LogLevel.DEBUG;
                        case "info" -> LogLevel.INFO;
                        case "warn" -> LogLevel.WARN;
                        default -> LogLevel.ERROR;
                    });
            return Done.EMPTY;
        });
    }
}
