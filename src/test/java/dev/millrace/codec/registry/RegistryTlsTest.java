package dev.millrace.codec.registry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import dev.millrace.change.FeedException;
import dev.millrace.codec.Codecs;
import dev.millrace.codec.FormatContext;
import dev.millrace.config.Secrets;
import dev.millrace.support.Identity;
import dev.millrace.support.MockRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.net.ssl.SSLParameters;
import org.apache.avro.Schema;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.pem.PemSslStoreBundle;
import org.springframework.boot.ssl.pem.PemSslStoreDetails;
import reactor.core.scheduler.Schedulers;

class RegistryTlsTest {
    private static final Identity AUTHORITY = Identity.authority("authority");
    private static final Identity SERVER = AUTHORITY.issue("127.0.0.1");
    private static final Identity CLIENT = AUTHORITY.issue("client.test");
    private static final String CA = "&schema-registry-ca=ca.pem";

    @TempDir
    Path secrets;

    @BeforeEach
    void writeFiles() throws IOException {
        Files.writeString(secrets.resolve("ca.pem"), AUTHORITY.certificatePem());
        Files.writeString(secrets.resolve("cert.pem"), CLIENT.certificatePem());
        Files.writeString(secrets.resolve("key.pem"), CLIENT.pkcs1Pem());
    }

    @Test
    void theServerIsVerifiedAgainstTheGivenAuthority() throws IOException {
        try (MockRegistry server = start(SERVER, false)) {
            assertThat(register(server.url() + CA)).isEqualTo(1);
            assertRefused(server.url(), "over TLS");
            assertRefused(server.url() + "&schema-registry-ca=key.pem", "files cannot be read");
        }
    }

    @Test
    void aCertificateForAnotherHostIsRefused() throws IOException {
        try (MockRegistry server = start(CLIENT, false)) {
            assertRefused(server.url() + CA, "over TLS");
        }
    }

    @Test
    void aClientCertificateIsShown() throws IOException {
        try (MockRegistry server = start(SERVER, true)) {
            assertThat(register(
                            server.url() + CA + "&schema-registry-cert=cert.pem&schema-registry-key=secret(key.pem)"))
                    .isEqualTo(1);
            assertThat(SchemaRegistry.check(SchemaRegistryTest.settings(server.url() + CA), context())
                            .blockOptional(Codecs.LIMIT))
                    .isPresent();
        }
    }

    private void assertRefused(String url, String reason) {
        assertThatThrownBy(() -> register(url))
                .isInstanceOf(FeedException.class)
                .hasMessageContaining(reason);
    }

    private int register(String url) {
        try (var registry = new SchemaRegistry(SchemaRegistryTest.settings(url), context())) {
            return registry.register("s", Schema.create(Schema.Type.INT)).block(Codecs.LIMIT);
        }
    }

    private FormatContext context() {
        return new FormatContext("test", new Secrets(secrets), Codecs.CLOCK, Schedulers.parallel());
    }

    private static MockRegistry start(Identity identity, boolean asksForCertificate) throws IOException {
        var stores = new PemSslStoreBundle(
                PemSslStoreDetails.forCertificate(identity.certificatePem()).withPrivateKey(identity.pkcs8Pem()),
                PemSslStoreDetails.forCertificate(AUTHORITY.certificatePem()));
        return MockRegistry.startTls(new HttpsConfigurator(SslBundle.of(stores).createSslContext()) {
            @Override
            public void configure(HttpsParameters connection) {
                SSLParameters parameters = getSSLContext().getDefaultSSLParameters();
                parameters.setNeedClientAuth(asksForCertificate);
                connection.setSSLParameters(parameters);
            }
        });
    }
}
