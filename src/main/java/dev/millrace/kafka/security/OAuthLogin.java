package dev.millrace.kafka.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.kafka.common.config.internals.BrokerSecurityConfigs.ALLOWED_SASL_OAUTHBEARER_URLS_CONFIG;

import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import dev.millrace.config.Parameters;
import dev.millrace.config.Secrets;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.InstantSource;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/**
 * OAUTHBEARER with the client-credentials grant.
 *
 * @param encodedSecret in base64, as TiCDC takes it; like the id, it may hold references to secrets
 * @param scope the scopes with spaces between them; like the audience, empty for none
 */
record OAuthLogin(URI tokenUrl, String clientId, String encodedSecret, String scope, String audience) implements Login {

    private static final String TOKEN_URL = "sasl-oauth-token-url";
    private static final String CLIENT_ID = "sasl-oauth-client-id";
    private static final String CLIENT_SECRET = "sasl-oauth-client-secret";
    private static final String SCOPES = "sasl-oauth-scopes";
    private static final String AUDIENCE = "sasl-oauth-audience";
    private static final String GRANT_TYPE = "sasl-oauth-grant-type";

    static final List<String> PARAMETERS = List.of(TOKEN_URL, CLIENT_ID, CLIENT_SECRET, SCOPES, AUDIENCE, GRANT_TYPE);

    /** Null after a problem with the URL. */
    static @Nullable OAuthLogin read(Parameters parameters) {
        String clientId = LoginParameters.required(parameters, CLIENT_ID);
        String secret = LoginParameters.required(parameters, CLIENT_SECRET);
        String[] scopes =
                StringUtils.tokenizeToStringArray(parameters.text(SCOPES).orElse(""), ", ");
        String audience = parameters.text(AUDIENCE).orElse("");
        if (LoginParameters.given(parameters, GRANT_TYPE).isPresent()) {
            parameters.choice(GRANT_TYPE, List.of("client-credentials"));
        }
        if (LoginParameters.required(parameters, TOKEN_URL).isEmpty()) {
            return null;
        }
        return parameters
                .parsed(TOKEN_URL, "an http:// or https:// URL without a user or password", OAuthLogin::webAddress)
                .map(url -> checked(url, parameters))
                .map(url -> new OAuthLogin(url, clientId, secret, String.join(" ", scopes), audience))
                .orElse(null);
    }

    @Override
    public Map<String, Object> clientProperties(Secrets secrets) {
        var tokens = new TokenCache(
                () -> TokenEndpoint.fetch(this, secrets.resolve(clientId), decode(secrets.resolve(encodedSecret))),
                InstantSource.system(),
                OAuthLogin::inBackground);
        return Map.of(
                SaslConfigs.SASL_MECHANISM,
                OAuthBearerLoginModule.OAUTHBEARER_MECHANISM,
                SaslConfigs.SASL_JAAS_CONFIG,
                Login.jaas(OAuthBearerLoginModule.class),
                SaslConfigs.SASL_CLIENT_CALLBACK_HANDLER_CLASS,
                OAuthCallbacks.class,
                OAuthCallbacks.TOKENS,
                tokens);
    }

    @Override
    public boolean exposesSecret() {
        return true;
    }

    @Override
    public String toString() {
        return "OAUTHBEARER as " + clientId;
    }

    private static Optional<URI> webAddress(String text) {
        try {
            return Optional.of(new URI(text))
                    .filter(url -> url.getHost() != null && url.getUserInfo() == null)
                    .filter(url -> String.valueOf(url.getScheme()).matches("(?i)https?"));
        } catch (URISyntaxException malformed) {
            return Optional.empty();
        }
    }

    /** Kafka's own list of allowed URLs binds only its own token client, so it is applied here where it is set. */
    private static URI checked(URI url, Parameters parameters) {
        String allowed = System.getProperty(ALLOWED_SASL_OAUTHBEARER_URLS_CONFIG);
        if (allowed != null
                && !List.of(StringUtils.tokenizeToStringArray(allowed, ",")).contains(url.toString())) {
            parameters.problem(
                    "This node does not allow that token URL.",
                    "Add it to the node's system property " + ALLOWED_SASL_OAUTHBEARER_URLS_CONFIG + ".");
        }
        if (url.getScheme().equalsIgnoreCase("http")) {
            parameters.warn("The token URL is not https://, so the client secret travels in the clear.");
        }
        return url;
    }

    private static String decode(String encoded) {
        try {
            return new String(Base64.getDecoder().decode(StringUtils.trimAllWhitespace(encoded)), UTF_8);
        } catch (IllegalArgumentException notBase64) {
            // Without its cause, which quotes a character of the secret.
            throw FeedException.fatal(
                    ErrorCode.KAFKA_CONFIG,
                    "The OAuth client secret is not in base64.",
                    "Give the output of: printf %s 'SECRET' | base64");
        }
    }

    private static void inBackground(Runnable refresh) {
        var thread = new Thread(refresh, "millrace-oauth-refresh");
        thread.setDaemon(true);
        thread.start();
    }
}
