package dev.millrace.config;

/**
 * A changefeed as its user defines it.
 *
 * @param targetTs the TSO at which the feed finishes, or 0 for never
 */
public record FeedConfig(String id, ConnectorUri source, ConnectorUri sink, long targetTs, ReplicaConfig replica) {

    /** The sink URI's parameters over those of {@code replica_config}. */
    public Parameters sinkParameters() {
        return new Parameters(sink, replica.sinkDefaults());
    }
}
