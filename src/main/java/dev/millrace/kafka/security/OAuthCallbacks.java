package dev.millrace.kafka.security;

import dev.millrace.change.FeedException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.UnsupportedCallbackException;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerTokenCallback;
import org.jspecify.annotations.Nullable;

/**
 * Gives each new connection a token, on its client's own thread. Kafka's usual place for that is the JAAS login, but
 * that runs under a lock which all SASL clients of the JVM share, so one slow endpoint would hold up every feed.
 */
public final class OAuthCallbacks implements AuthenticateCallbackHandler {

    static final String TOKENS = "millrace.oauth-tokens";

    private @Nullable TokenCache tokens;

    @Override
    public void configure(Map<String, ?> properties, String mechanism, List<AppConfigurationEntry> jaas) {
        tokens = (TokenCache) properties.get(TOKENS);
    }

    @Override
    public void handle(Callback[] callbacks) throws IOException, UnsupportedCallbackException {
        for (Callback callback : callbacks) {
            if (!(callback instanceof OAuthBearerTokenCallback request)) {
                throw new UnsupportedCallbackException(callback);
            }
            try {
                request.token(Objects.requireNonNull(tokens).current());
            } catch (FeedException e) {
                // Kafka reports a failed login with this cause, which tells an outage from a refusal.
                throw new IOException(e.message(), e);
            }
        }
    }

    @Override
    public void close() {}
}
