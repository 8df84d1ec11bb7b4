package dev.millrace.kafka.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import dev.millrace.change.Obstacle;
import java.net.URI;
import java.net.URLEncoder;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerToken;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.MediaType;
import org.springframework.http.client.reactive.JdkClientHttpConnector;
import org.springframework.web.reactive.function.BodyInserters;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.function.client.WebClientRequestException;
import org.springframework.web.reactive.function.client.WebClientResponseException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/**
 * The client-credentials grant of RFC 6749. Kafka's own token client cannot send an audience, takes only JWTs, and
 * reports a refusal and an outage alike. No message quotes a reply, since the URL may be any server's.
 */
final class TokenEndpoint {

    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final long ASSUMED_LIFETIME_SECONDS = 300;
    private static final WebClient HTTP =
            WebClient.builder().clientConnector(new JdkClientHttpConnector()).build();

    private TokenEndpoint() {}

    /** Blocks, and can be interrupted. */
    static OAuthBearerToken fetch(OAuthLogin login, String clientId, String clientSecret) {
        var form = BodyInserters.fromFormData("grant_type", "client_credentials");
        if (!login.scope().isEmpty()) {
            form.with("scope", login.scope());
        }
        if (!login.audience().isEmpty()) {
            form.with("audience", login.audience());
        }
        Instant asked = Instant.now();
        JsonNode reply = HTTP.post()
                .uri(login.tokenUrl())
                .headers(headers -> headers.setBasicAuth(
                        URLEncoder.encode(clientId, UTF_8), URLEncoder.encode(clientSecret, UTF_8)))
                .accept(MediaType.APPLICATION_JSON)
                .body(form)
                .retrieve()
                .bodyToMono(JsonNode.class)
                .timeout(TIMEOUT)
                .onErrorMap(error -> classify(login.tokenUrl(), error))
                .blockOptional()
                .orElse(MissingNode.getInstance());
        String token = reply.path("access_token").asString("");
        long seconds = reply.path("expires_in").asLong(ASSUMED_LIFETIME_SECONDS);
        if (token.isEmpty() || seconds <= 0) {
            throw noToken(login.tokenUrl());
        }
        long start = asked.toEpochMilli();
        return new Token(token, clientId, start, start + 1000 * Math.min(seconds, Integer.MAX_VALUE));
    }

    private static FeedException classify(URI url, Throwable error) {
        if (error instanceof WebClientResponseException reply
                && reply.getStatusCode().isError()) {
            HttpStatusCode status = reply.getStatusCode();
            boolean passing = status.is5xxServerError()
                    || status.isSameCodeAs(HttpStatus.TOO_MANY_REQUESTS)
                    || status.isSameCodeAs(HttpStatus.REQUEST_TIMEOUT);
            return passing
                    ? unavailable(url, "HTTP " + status.value())
                    : FeedException.fatal(
                            ErrorCode.KAFKA_CONFIG,
                            "The token endpoint at %s refused the request with HTTP %d."
                                    .formatted(url.getAuthority(), status.value()),
                            "Check the OAuth token URL, client id, scopes and audience, "
                                    + "and that the client secret is given in base64.");
        }
        if (ExceptionUtils.indexOfType(error, CertificateException.class) >= 0) {
            return FeedException.fatal(
                            ErrorCode.KAFKA_CONFIG,
                            "The certificate of the token endpoint at %s is not trusted.".formatted(url.getAuthority()),
                            "Use the host name that it is issued for, and add its authority to the JVM's trust store.")
                    .causedBy(error);
        }
        if (error instanceof TimeoutException || error instanceof WebClientRequestException) {
            return unavailable(
                    url, ExceptionUtils.getRootCause(error).getClass().getSimpleName());
        }
        return noToken(url);
    }

    private static FeedException unavailable(URI url, String cause) {
        return FeedException.retriable(
                ErrorCode.KAFKA_CONNECTION,
                new Obstacle(Obstacle.Kind.BROKER, url.getAuthority()),
                "The token endpoint at %s is unavailable (%s).".formatted(url.getAuthority(), cause),
                "Check that it runs and that this node can reach it.");
    }

    private static FeedException noToken(URI url) {
        return FeedException.fatal(
                ErrorCode.KAFKA_CONFIG,
                "The reply from %s holds no valid access token.".formatted(url.getAuthority()),
                "Set the OAuth token URL to the provider's token endpoint itself. Redirects are not followed.");
    }

    /** Despite its name, Kafka's {@code lifetimeMs} is the moment of expiry. */
    private record Token(String value, String principalName, Long startTimeMs, long lifetimeMs)
            implements OAuthBearerToken {

        @Override
        public Set<String> scope() {
            return Set.of();
        }

        @Override
        public String toString() {
            return "Token of " + principalName;
        }
    }
}
