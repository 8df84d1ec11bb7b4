package dev.millrace.config;

import dev.millrace.change.ErrorCode;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Carries the secrets of a feed's {@code replica_config} through an update. The caller has never seen them, so they
 * may go on only to the servers that they were given for.
 */
public final class KeptSecrets {

    private static final String OAUTH_SECRET = "sasl-oauth-client-secret";
    private static final String OAUTH_URL = "sasl-oauth-token-url";

    private KeptSecrets() {}

    /**
     * The updated config with the secrets of {@code previous} in the place of their masks.
     *
     * @param sink the sink after the update
     * @param given the update's config, or empty if it keeps the whole of the previous one
     * @throws InvalidInputException if a kept secret would reach another server
     */
    public static ReplicaConfig restore(FeedConfig previous, ConnectorUri sink, Optional<ReplicaDocument> given) {
        Map<String, String> stored = previous.replica().sinkDefaults();
        Set<String> kept = new HashSet<>();
        ReplicaDocument document = given.orElseGet(() -> ReplicaDocument.of(previous.replica()));
        var restored = document.withSinkTexts((name, typed) -> {
            String old = stored.getOrDefault(name, "");
            String masked = Masking.setting(name, old);
            if (masked.equals(old) || (given.isPresent() && !masked.equals(typed))) {
                return typed;
            }
            kept.add(name);
            return old;
        });
        ReplicaConfig replica = ReplicaDocument.read(restored).config();
        for (String name : kept) {
            // A URL's password travels with its host, and a parameter in the URI puts this one out of use.
            boolean isSent = Masking.isSecret(name)
                    && sink.parameters().getOrDefault(name, "").isEmpty();
            if (isSent && !receiver(name, sink, replica).equals(receiver(name, previous.sink(), previous.replica()))) {
                throw new InvalidInputException(
                        ReplicaDocument.FIELD + ".sink.kafka_config." + Setting.canonical(name),
                        ErrorCode.INVALID_REPLICA_CONFIG,
                        "The update names another server for this secret, which is kept only for the same one.",
                        "Send replica_config with the secret itself or with secret(NAME).");
            }
        }
        return replica;
    }

    private static String receiver(String secret, ConnectorUri sink, ReplicaConfig replica) {
        String tokenUrl = secret.equals(OAUTH_SECRET)
                ? new Parameters(sink, replica.sinkDefaults()).text(OAUTH_URL).orElse("")
                : "";
        return sink.hosts() + " " + tokenUrl;
    }
}
