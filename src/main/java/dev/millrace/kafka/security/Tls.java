package dev.millrace.kafka.security;

import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import dev.millrace.config.Parameters;
import dev.millrace.config.Secrets;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import javax.net.ssl.SSLContext;
import org.apache.kafka.common.config.SslConfigs;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslManagerBundle;
import org.springframework.boot.ssl.pem.PemContent;
import org.springframework.boot.ssl.pem.PemSslStore;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;

/** The names of PEM files in the secrets directory. Without {@code ca} the JVM's roots are trusted. */
record Tls(
        @Nullable String ca,
        @Nullable String cert,
        @Nullable String key,
        boolean verifies) {

    /** Null for plaintext. */
    static @Nullable Tls read(Parameters parameters, boolean mandatory) {
        Optional<Boolean> enabled = parameters.flag("enable-tls");
        String ca = LoginParameters.given(parameters, "ca").orElse(null);
        String cert = LoginParameters.given(parameters, "cert").orElse(null);
        String key = LoginParameters.given(parameters, "key").orElse(null);
        boolean insecure = parameters.flag("insecure-skip-verify").orElse(false);
        if ((cert == null) != (key == null)) {
            parameters.problem("Only one of the parameters 'cert' and 'key' is given.", "Give both, or neither.");
        }
        boolean implied = mandatory || ca != null || cert != null;
        if (implied && !enabled.orElse(true)) {
            parameters.problem(
                    "enable-tls=false contradicts %s.".formatted(mandatory ? "aws-msk-iam" : "'ca', 'cert' and 'key'"),
                    "Remove enable-tls=false.");
        }
        if (!enabled.orElse(implied)) {
            if (insecure) {
                parameters.ignore("insecure-skip-verify", "TLS is off without enable-tls=true");
            }
            return null;
        }
        if (insecure) {
            parameters.warn("With insecure-skip-verify any server can pose as a broker. Give 'ca' instead.");
        }
        return new Tls(ca, cert, key, !insecure);
    }

    /** Blocks. */
    Map<String, Object> clientProperties(Secrets secrets) {
        TlsEngines.Source source = () -> context(secrets);
        // Once now, where a bad file can still be reported with its remedy.
        source.read();
        return Map.of(
                SslConfigs.SSL_ENDPOINT_IDENTIFICATION_ALGORITHM_CONFIG,
                verifies ? "https" : "",
                SslConfigs.SSL_ENGINE_FACTORY_CLASS_CONFIG,
                TlsEngines.class,
                TlsEngines.SOURCE,
                source);
    }

    private SSLContext context(Secrets secrets) {
        PemSslStore identity = cert == null || key == null
                ? null
                : PemSslStore.of(certificates(secrets, cert), privateKey(secrets, key));
        PemSslStore roots = ca == null ? null : PemSslStore.of(certificates(secrets, ca), null);
        SslManagerBundle managers =
                SslBundle.of(new PemSslStoreBundle(identity, roots)).getManagers();
        return SslManagerBundle.of(
                        managers.getKeyManagerFactory(),
                        verifies ? managers.getTrustManagerFactory() : InsecureTrustManagerFactory.INSTANCE)
                .createSslContext("TLS");
    }

    private static List<X509Certificate> certificates(Secrets secrets, String file) {
        return parse(secrets, file, "certificate", "openssl x509 -inform der -in FILE", PemContent::getCertificates);
    }

    private static PrivateKey privateKey(Secrets secrets, String file) {
        return parse(secrets, file, "unencrypted private key", "openssl pkey -in FILE", PemContent::getPrivateKey);
    }

    private static <T> T parse(
            Secrets secrets, String file, String what, String command, Function<PemContent, @Nullable T> parser) {
        FeedException unusable = FeedException.fatal(
                ErrorCode.KAFKA_CONFIG,
                "The file '%s' holds no %s in PEM format.".formatted(file, what),
                "Name the right file, or convert it with: " + command);
        try {
            return Optional.ofNullable(PemContent.of(secrets.readFile(file)))
                    .map(parser)
                    .orElseThrow(() -> unusable);
        } catch (IllegalStateException | IllegalArgumentException e) {
            throw unusable.causedBy(e);
        }
    }
}
