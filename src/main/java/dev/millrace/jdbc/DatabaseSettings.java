package dev.millrace.jdbc;

import dev.millrace.config.ConnectorUri;
import dev.millrace.config.Host;
import dev.millrace.config.Parameters;
import dev.millrace.config.Secrets;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** What a database URI says about reaching its server. Secrets and files are only named here: see {@link #login}. */
public final class DatabaseSettings {

    private static final List<String> MODES =
            Arrays.stream(SslMode.values()).map(SslMode::text).toList();

    private final ConnectorUri uri;
    private final Host host;
    private final SslMode sslMode;
    private final Optional<String> ca;
    private final Optional<String> certificate;
    private final Optional<String> key;

    private DatabaseSettings(ConnectorUri uri, Parameters parameters, int defaultPort) {
        this.uri = uri;
        this.host = uri.hosts().stream().findFirst().orElse(new Host("", 0)).orPort(defaultPort);
        this.ca = parameters.text("ssl-ca");
        this.certificate = parameters.text("ssl-cert");
        this.key = parameters.text("ssl-key");
        // Whoever names an authority expects it to be checked, as MySQL's own client does.
        this.sslMode = parameters
                .choice("ssl-mode", MODES)
                .map(text -> SslMode.valueOf(text.toUpperCase(Locale.ROOT).replace('-', '_')))
                .orElse(ca.isPresent() ? SslMode.VERIFY_CA : SslMode.PREFERRED);
    }

    /** Reports its problems to {@code parameters}, so the result is usable only after {@link Parameters#finish}. */
    public static DatabaseSettings read(ConnectorUri uri, Parameters parameters, int defaultPort) {
        var settings = new DatabaseSettings(uri, parameters, defaultPort);
        settings.check(parameters);
        return settings;
    }

    public Host host() {
        return host;
    }

    /** Reads the secrets and certificates as they are now. It blocks, and is called at every connect. */
    public Login login(Secrets secrets) {
        var tls = Tls.fromPem(
                uri.field(),
                sslMode,
                ca.map(secrets::readFile),
                certificate.map(secrets::readFile),
                key.map(secrets::readFile));
        return new Login(
                host,
                secrets.resolve(uri.user().orElse("")),
                secrets.resolve(uri.password().orElse("")),
                sslMode,
                tls);
    }

    private void check(Parameters parameters) {
        if (uri.hosts().size() != 1) {
            parameters.problem(
                    "The URI names %d servers.".formatted(uri.hosts().size()),
                    "Name one, as host:port. To follow a failover, give an address that moves with it.");
        }
        if (uri.user().orElse("").isEmpty()) {
            parameters.problem("The URI names no user.", "Write user:password@ before the host.");
        }
        if (certificate.isPresent() != key.isPresent()) {
            parameters.problem("Only one of 'ssl-cert' and 'ssl-key' is given.", "Give both, or neither.");
        }
        if (certificate.isPresent() && sslMode == SslMode.DISABLED) {
            parameters.problem(
                    "'ssl-cert' cannot be used with ssl-mode=disabled.", "Remove it, or choose another ssl-mode.");
        }
        if (ca.isPresent() && !sslMode.verifies()) {
            parameters.problem(
                    "'ssl-ca' would not be checked with ssl-mode=%s.".formatted(sslMode.text()),
                    "Set ssl-mode to verify-ca or verify-full, or remove ssl-ca.");
        }
    }
}
