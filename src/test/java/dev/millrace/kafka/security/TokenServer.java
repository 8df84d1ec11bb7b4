package dev.millrace.kafka.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.security.auth.callback.Callback;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.commons.lang3.function.Failable;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallback;
import org.apache.kafka.common.security.oauthbearer.internals.secured.BasicOAuthBearerToken;

/** A mock OAuth token endpoint on loopback, for one client. Its tokens are opaque to clients. */
public final class TokenServer implements AutoCloseable {

    static final String CLIENT_ID = "mill:race";
    static final String CLIENT_SECRET = "s3cret +/%ü";

    private static final String TOKEN_PREFIX = "valid-until-";

    /** The form of each request. */
    final List<String> requests = new CopyOnWriteArrayList<>();

    private final HttpServer server =
            Failable.get(() -> HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0));
    private volatile int lifetimeSeconds = 3600;
    private volatile Reply fixedReply;

    private record Reply(int status, String body) {}

    TokenServer() {
        server.createContext("/token", this::handle);
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/token";
    }

    /** As {@code replica_config.sink.kafka_config} takes them. */
    Map<String, Object> settings(String clientSecret) {
        return new HashMap<>(Map.of(
                "sasl_oauth_token_url", url(),
                "sasl_oauth_client_id", CLIENT_ID,
                "sasl_oauth_client_secret", Base64.getEncoder().encodeToString(clientSecret.getBytes(UTF_8))));
    }

    void issueTokensFor(int seconds) {
        lifetimeSeconds = seconds;
        fixedReply = null;
    }

    void answer(int status, String body) {
        fixedReply = new Reply(status, body);
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            requests.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            Reply fixed = fixedReply;
            Reply reply = fixed == null ? grant(exchange.getRequestHeaders().getFirst("Authorization")) : fixed;
            exchange.getResponseHeaders().add("Content-Type", "application/json");
            exchange.sendResponseHeaders(reply.status, 0);
            exchange.getResponseBody().write(reply.body.getBytes(UTF_8));
        }
    }

    private Reply grant(String authorization) {
        String basic = new String(Base64.getDecoder().decode(authorization.substring("Basic ".length())), UTF_8);
        String[] parts = basic.split(":", 2);
        if (!URLDecoder.decode(parts[0], UTF_8).equals(CLIENT_ID)
                || !URLDecoder.decode(parts[1], UTF_8).equals(CLIENT_SECRET)) {
            return new Reply(401, "{\"error\":\"invalid_client\"}");
        }
        long expiry = System.currentTimeMillis() + 1000L * lifetimeSeconds;
        return new Reply(
                200, "{\"access_token\":\"%s%d\",\"expires_in\":%d}".formatted(TOKEN_PREFIX, expiry, lifetimeSeconds));
    }

    /** Lets a broker accept this server's tokens until they expire. */
    public static final class Validator implements AuthenticateCallbackHandler {

        @Override
        public void configure(Map<String, ?> properties, String mechanism, List<AppConfigurationEntry> jaas) {}

        @Override
        public void handle(Callback[] callbacks) {
            if (callbacks[0] instanceof OAuthBearerValidatorCallback check) {
                String token = check.tokenValue();
                long expiry =
                        token.startsWith(TOKEN_PREFIX) ? Long.parseLong(token.substring(TOKEN_PREFIX.length())) : 0;
                if (expiry > System.currentTimeMillis()) {
                    check.token(new BasicOAuthBearerToken(token, Set.of(), expiry, CLIENT_ID, null));
                } else {
                    check.error("invalid_token", null, null);
                }
            }
        }

        @Override
        public void close() {}
    }
}
