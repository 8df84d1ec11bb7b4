package dev.millrace.api;

import java.time.Clock;
import java.time.Instant;
import java.util.Objects;
import java.util.UUID;
import org.springframework.boot.info.BuildProperties;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/** This process, which TiCDC calls a capture. */
@Component
final class Node {

    /** The name of the one cluster, and of its one keyspace. */
    static final String DEFAULT = "default";

    private final String id = UUID.randomUUID().toString();
    private final String version;
    private final Instant startedAt;
    private final Environment environment;

    Node(BuildProperties build, Clock clock, Environment environment) {
        this.version = "v" + Objects.requireNonNull(build.getVersion());
        this.startedAt = clock.instant();
        this.environment = environment;
    }

    String id() {
        return id;
    }

    String version() {
        return version;
    }

    Instant startedAt() {
        return startedAt;
    }

    String address() {
        return environment.getProperty("server.address") + ":" + environment.getProperty("local.server.port");
    }
}
