package dev.millrace.kafka.security;

import dev.millrace.change.FeedException;
import java.time.InstantSource;
import java.util.function.Supplier;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerToken;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One client's OAuth token. It is replaced halfway through its life, so the endpoint may be down for a while. */
final class TokenCache {

    private static final Logger log = LoggerFactory.getLogger(TokenCache.class);

    private final Supplier<OAuthBearerToken> endpoint;
    private final InstantSource clock;
    private volatile OAuthBearerToken token;

    /** Fetches the first token. */
    TokenCache(Supplier<OAuthBearerToken> endpoint, InstantSource clock) {
        this.endpoint = endpoint;
        this.clock = clock;
        this.token = endpoint.get();
    }

    OAuthBearerToken current() {
        if (hasUsed(0.5)) {
            try {
                token = endpoint.get();
            } catch (FeedException e) {
                // A token that expired on its way would look like wrong credentials, and fail the feed.
                if (!e.isRetriable() || hasUsed(0.9)) {
                    throw e;
                }
                log.warn("{} The last token is still valid.", e.message());
            }
        }
        return token;
    }

    private boolean hasUsed(double shareOfLife) {
        return clock.millis() - token.startTimeMs() >= shareOfLife * (token.lifetimeMs() - token.startTimeMs());
    }
}
