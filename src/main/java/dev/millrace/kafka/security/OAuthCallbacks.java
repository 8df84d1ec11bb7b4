package dev.millrace.kafka.security;

import dev.millrace.change.FeedException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.UnsupportedCallbackException;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerToken;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerTokenCallback;
import org.jspecify.annotations.Nullable;

/** Gives a client its first token, and a new one whenever Kafka's refresh thread asks before the last one expires. */
public final class OAuthCallbacks implements AuthenticateCallbackHandler {

    /** Kafka shares a login between clients whose {@code sasl.*} properties are equal; this one tells them apart. */
    static final String TOKENS = "sasl.millrace-tokens";

    static final class Tokens {

        private final Supplier<OAuthBearerToken> endpoint;
        private final AtomicReference<@Nullable OAuthBearerToken> first;

        /** Fetches the first token. */
        Tokens(Supplier<OAuthBearerToken> endpoint) {
            this.endpoint = endpoint;
            this.first = new AtomicReference<>(endpoint.get());
        }

        OAuthBearerToken next() {
            return Objects.requireNonNullElseGet(first.getAndSet(null), endpoint);
        }
    }

    private @Nullable Tokens tokens;

    @Override
    public void configure(Map<String, ?> properties, String mechanism, List<AppConfigurationEntry> jaas) {
        tokens = (Tokens) properties.get(TOKENS);
    }

    @Override
    public void handle(Callback[] callbacks) throws IOException, UnsupportedCallbackException {
        for (Callback callback : callbacks) {
            if (!(callback instanceof OAuthBearerTokenCallback request)) {
                throw new UnsupportedCallbackException(callback);
            }
            try {
                request.token(Objects.requireNonNull(tokens).next());
            } catch (FeedException e) {
                // Kafka logs this, keeps the present token and asks again.
                throw new IOException(e.message(), e);
            }
        }
    }

    @Override
    public void close() {}
}
