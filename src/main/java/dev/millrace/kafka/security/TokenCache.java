package dev.millrace.kafka.security;

import dev.millrace.change.FeedException;
import java.time.InstantSource;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerToken;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One client's OAuth token. It is replaced halfway through its life, so the endpoint may be down for a while. */
final class TokenCache {

    private static final Logger log = LoggerFactory.getLogger(TokenCache.class);

    private final Supplier<OAuthBearerToken> endpoint;
    private final InstantSource clock;
    private final Executor background;
    private final AtomicBoolean refreshing = new AtomicBoolean();
    private volatile OAuthBearerToken token;
    private volatile boolean refused;

    /** Fetches the first token. */
    TokenCache(Supplier<OAuthBearerToken> endpoint, InstantSource clock, Executor background) {
        this.background = background;
        this.endpoint = endpoint;
        this.clock = clock;
        this.token = endpoint.get();
    }

    /** Runs on the client's network thread, so it waits for the endpoint only if there is no token to use. */
    OAuthBearerToken current() {
        // A token that expired on its way would look like wrong credentials, and fail the feed.
        if (refused || hasUsed(0.9)) {
            token = endpoint.get();
            refused = false;
        } else if (hasUsed(0.5) && refreshing.compareAndSet(false, true)) {
            background.execute(this::refresh);
        }
        return token;
    }

    private void refresh() {
        try {
            token = endpoint.get();
        } catch (FeedException e) {
            refused = !e.isRetriable();
            log.warn("{} The last token is still valid.", e.message());
        } finally {
            refreshing.set(false);
        }
    }

    private boolean hasUsed(double shareOfLife) {
        return clock.millis() - token.startTimeMs() >= shareOfLife * (token.lifetimeMs() - token.startTimeMs());
    }
}
