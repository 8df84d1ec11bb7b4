package dev.millrace.codec.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.config.ConnectorUri;
import dev.millrace.config.InvalidInputException;
import dev.millrace.config.Parameters;
import dev.millrace.config.UriField;
import java.util.Optional;
import java.util.Set;
import org.springframework.web.util.UriUtils;

/**
 * How to reach a registry. Credentials may be {@code secret(NAME)}, and the TLS files are names in the secrets
 * directory. What was not given is empty.
 *
 * @param url without credentials or a final slash, so it may be shown
 */
public record RegistrySettings(String url, String user, String password, String ca, String cert, String key) {
    public static final Set<String> PARAMETERS =
            Set.of("schema-registry", "schema-registry-ca", "schema-registry-cert", "schema-registry-key");

    private static final String REMEDY = "Set schema-registry to one URL, such as https://user:password@registry:8081.";

    /** Reports a missing registry as a problem. */
    public static RegistrySettings read(Parameters parameters) {
        String ca = parameters.text("schema-registry-ca").orElse("");
        String cert = parameters.text("schema-registry-cert").orElse("");
        String key = parameters.text("schema-registry-key").orElse("");
        Optional<ConnectorUri> uri = uri(parameters);
        if (cert.isEmpty() != key.isEmpty()) {
            parameters.problem("schema-registry-cert and schema-registry-key go together.", "Give both or neither.");
        }
        if (!(ca + cert).isEmpty()
                && uri.filter(given -> given.scheme().equals("http")).isPresent()) {
            parameters.problem(
                    "The registry has certificates, but its URL is not https.", "Use https://, or remove them.");
        }
        return new RegistrySettings(
                uri.map(RegistrySettings::url).orElse(""),
                uri.flatMap(ConnectorUri::user).orElse(""),
                uri.flatMap(ConnectorUri::password).orElse(""),
                ca,
                cert,
                key);
    }

    @Override
    public String toString() {
        return url;
    }

    // No message quotes the text: in a malformed URL, masking cannot find the password.
    private static Optional<ConnectorUri> uri(Parameters parameters) {
        String text = parameters.text("schema-registry").orElse("");
        if (text.isBlank()) {
            parameters.problem("This protocol needs a schema registry.", REMEDY);
            return Optional.empty();
        }
        try {
            ConnectorUri uri = ConnectorUri.parse(UriField.SINK, text);
            if (uri.scheme().matches("https?")
                    && uri.hosts().size() == 1
                    && uri.parameters().isEmpty()) {
                return Optional.of(uri);
            }
            parameters.problem("schema-registry is not an http or https URL with one host and no query.", REMEDY);
        } catch (InvalidInputException e) {
            parameters.problem("schema-registry: " + e.problems().get(0).message(), REMEDY);
        }
        return Optional.empty();
    }

    private static String url(ConnectorUri uri) {
        String path = uri.path().isEmpty() ? "" : "/" + UriUtils.encodePath(uri.path(), UTF_8);
        return uri.scheme() + "://" + uri.hosts().get(0) + path;
    }
}
