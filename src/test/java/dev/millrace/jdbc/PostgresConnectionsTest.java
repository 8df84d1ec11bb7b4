package dev.millrace.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.config.ConnectorUri;
import dev.millrace.config.Parameters;
import dev.millrace.config.Secrets;
import dev.millrace.config.UriField;
import dev.millrace.support.Identity;
import dev.millrace.support.mysql.SqlSession;
import dev.millrace.support.postgres.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.cert.CertificateException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PostgresConnectionsTest {

    @TempDir
    Path directory;

    @Test
    void theServerIsCheckedAsFarAsTheModeAsks() throws IOException, SQLException {
        Identity authority = Identity.authority("authority");
        Identity server = authority.issue("db.test");
        Files.writeString(directory.resolve("ca.pem"), authority.certificatePem());
        Files.writeString(
                directory.resolve("other.pem"), Identity.authority("other").certificatePem());
        Path certificate = Files.writeString(directory.resolve("server.pem"), server.certificatePem());
        Path key = Files.writeString(directory.resolve("server.key"), server.pkcs8Pem());
        Files.setPosixFilePermissions(key, PosixFilePermissions.fromString("rw-------"));

        try (var postgres = PostgresServer.start(
                Map.of("ssl", "on", "ssl_cert_file", certificate.toString(), "ssl_key_file", key.toString()))) {
            assertThat(isEncrypted(postgres.uri())).isTrue();
            assertThat(isEncrypted(postgres.uri() + "?ssl-mode=disabled")).isFalse();
            assertThat(isEncrypted(postgres.uri() + "?ssl-ca=ca.pem")).isTrue();
            for (String refused : List.of("?ssl-ca=other.pem", "?ssl-ca=ca.pem&ssl-mode=verify-full")) {
                assertThatThrownBy(() -> isEncrypted(postgres.uri() + refused))
                        .matches(error -> ExceptionUtils.indexOfType(error, CertificateException.class) >= 0);
            }
        }
    }

    private boolean isEncrypted(String text) throws SQLException {
        var uri = ConnectorUri.parse(UriField.SINK, text);
        Login login = DatabaseSettings.read(uri, new Parameters(uri), 5432).login(new Secrets(directory));
        try (var session = new SqlSession(PostgresConnections.open(login, uri.path()))) {
            return !session.query("SELECT 1 FROM pg_stat_ssl WHERE ssl AND pid = pg_backend_pid()")
                    .isEmpty();
        }
    }
}
