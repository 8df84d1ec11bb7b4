package dev.millrace.source.mysql;

import dev.millrace.config.ConnectorUri;
import dev.millrace.config.Parameters;
import dev.millrace.jdbc.DatabaseSettings;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/** What a source URI says. */
record SourceSettings(DatabaseSettings database, Optional<Long> serverId) {

    private static final int DEFAULT_PORT = 3306;
    private static final long MAX_SERVER_ID = 0xFFFF_FFFFL;
    // People number their servers from 1.
    private static final long MIN_RANDOM_SERVER_ID = 1 << 24;

    /** The caller finishes {@code parameters}. */
    static SourceSettings read(ConnectorUri uri, Parameters parameters) {
        if (!uri.path().isEmpty()) {
            parameters.warn("The URI's path has no effect: filter rules choose the schemas and tables.");
        }
        return new SourceSettings(
                DatabaseSettings.read(uri, parameters, DEFAULT_PORT), parameters.number("server-id", 1, MAX_SERVER_ID));
    }

    /** The id under which a new reader asks for the log. The server drops any other reader that has it. */
    long readerId() {
        return serverId.orElseGet(() -> ThreadLocalRandom.current().nextLong(MIN_RANDOM_SERVER_ID, MAX_SERVER_ID));
    }
}
