package dev.millrace.config;

import dev.millrace.change.ErrorCode;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Carries a sink's secrets through an update. The caller has never seen them, so they may go on only to the servers
 * that they were given for.
 */
public final class KeptSecrets {

    private static final String OAUTH_SECRET = "sasl-oauth-client-secret";
    private static final String OAUTH_URL = "sasl-oauth-token-url";

    private KeptSecrets() {}

    /**
     * The feed with the sink and the config that an update gives, and its own secrets in the place of their masks.
     *
     * @throws InvalidInputException if a kept secret would reach another server
     */
    public static FeedConfig update(
            FeedConfig previous, Optional<ConnectorUri> sink, Optional<ReplicaDocument> replica) {
        ConnectorUri typedSink = sink.orElseGet(
                () -> ConnectorUri.parse(UriField.SINK, previous.sink().toString()));
        ReplicaDocument typedReplica = replica.orElseGet(() ->
                ReplicaDocument.read(ReplicaDocument.of(previous.replica()).withSinkTexts(Masking::setting)));
        Map<String, String> stored = previous.replica().sinkDefaults();
        var restored = typedReplica.withSinkTexts((name, text) -> {
            String old = stored.getOrDefault(name, text);
            return text.equals(Masking.setting(name, old)) ? old : text;
        });
        FeedConfig next = with(
                previous,
                typedSink.keepingSecretsOf(previous.sink()),
                ReplicaDocument.read(restored).config());
        FeedConfig typed = with(previous, typedSink, typedReplica.config());

        // The URI guards its own secrets against other brokers, and a URL's password is kept only with its host.
        for (String name :
                Stream.concat(stored.keySet().stream(), Stream.of(OAUTH_SECRET)).toList()) {
            boolean isKept = Masking.isSecret(name) && !parameter(next, name).equals(parameter(typed, name));
            if (isKept && !receiver(next, name).equals(receiver(previous, name))) {
                throw new InvalidInputException(
                        ReplicaDocument.FIELD + ".sink.kafka_config." + Setting.canonical(name),
                        ErrorCode.INVALID_REPLICA_CONFIG,
                        "The update names another server for this secret, which is kept only for the same one.",
                        "Send the secret again, itself or as secret(NAME).");
            }
        }
        return next;
    }

    private static FeedConfig with(FeedConfig feed, ConnectorUri sink, ReplicaConfig replica) {
        return new FeedConfig(feed.id(), feed.source(), sink, feed.targetTs(), replica);
    }

    private static String receiver(FeedConfig feed, String secret) {
        return feed.sink().hosts() + (secret.equals(OAUTH_SECRET) ? parameter(feed, OAUTH_URL) : "");
    }

    private static String parameter(FeedConfig feed, String name) {
        return feed.sinkParameters().text(name).orElse("");
    }
}
