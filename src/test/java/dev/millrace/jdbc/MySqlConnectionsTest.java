package dev.millrace.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.support.Identity;
import dev.millrace.support.mysql.Flavour;
import dev.millrace.support.mysql.MySqlServer;
import dev.millrace.support.mysql.OnEachFlavour;
import dev.millrace.support.mysql.SqlSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MySqlConnectionsTest {

    @TempDir
    Path files;

    @OnEachFlavour
    void eachModeChecksWhatItPromises(Flavour flavour) throws Exception {
        Identity authority = Identity.authority("ours");
        Identity own = authority.issue("db.invalid");
        Identity client = authority.issue("client");
        write("other.pem", Identity.authority("theirs").certificatePem());
        write("client.pem", client.certificatePem().replace("\n", "\r\n"));
        write("client.key", client.pkcs1Pem());
        try (MySqlServer server = flavour.start(
                "--loose-ssl=1",
                "--ssl-ca=" + write("ca.pem", authority.certificatePem()),
                "--ssl-cert=" + write("server.pem", own.certificatePem()),
                "--ssl-key=" + write("server.key", own.pkcs8Pem()))) {
            // After FLUSH PRIVILEGES, caching_sha2_password takes its full exchange again.
            for (String mode : List.of("disabled", "preferred", "required", "verify-ca&ssl-ca=ca.pem")) {
                server.execute("FLUSH PRIVILEGES");
                assertThat(isEncrypted(server, "ssl-mode=" + mode)).as(mode).isEqualTo(!mode.equals("disabled"));
            }
            assertRefused(server, "ssl-mode=verify-ca", "certification path");
            assertRefused(server, "ssl-ca=other.pem", "certification path");
            assertRefused(server, "ssl-mode=verify-full&ssl-ca=ca.pem", "db.invalid");

            Identity named = authority.issue(MySqlServer.HOST);
            write("server.pem", named.certificatePem());
            write("server.key", named.pkcs8Pem());
            server.execute(
                    flavour == Flavour.MARIADB ? "FLUSH SSL" : "ALTER INSTANCE RELOAD TLS",
                    "ALTER USER " + MySqlServer.CDC_USER + " REQUIRE X509");
            assertRefused(server, "ssl-mode=verify-full&ssl-ca=ca.pem", "Access denied");
            assertThat(isEncrypted(server, "ssl-mode=verify-full&ssl-ca=ca.pem&ssl-cert=client.pem&ssl-key=client.key"))
                    .isTrue();
        }
    }

    @Test
    void onlyPreferredFallsBackToPlainText() throws SQLException {
        MySqlServer withoutTls =
                OnEachFlavour.SkipUnavailable.assume(Flavour.MARIADB).shared();
        assertThat(isEncrypted(withoutTls, "ssl-mode=preferred")).isFalse();
        assertRefused(withoutTls, "ssl-mode=required", "ssl not enabled");
    }

    @OnEachFlavour
    void theSessionIsInUtcAndLocalFilesAreOff(Flavour flavour) throws Exception {
        MySqlServer server = flavour.shared();
        try (var session = open(server, "")) {
            assertThat(session.query("SELECT @@time_zone, @@sql_mode")).containsExactly(List.of("+00:00", ""));
            assertThat(session.connection().getMetaData().getURL()).contains("allowLocalInfile=false");
        }
    }

    private boolean isEncrypted(MySqlServer server, String parameters) throws SQLException {
        try (var session = open(server, parameters)) {
            return !session.query("SHOW SESSION STATUS LIKE 'Ssl_cipher'")
                    .get(0)
                    .get(1)
                    .isEmpty();
        }
    }

    private void assertRefused(MySqlServer server, String parameters, String reason) {
        assertThatThrownBy(() -> open(server, parameters).close(), "%s", parameters)
                .isInstanceOf(SQLException.class)
                .hasStackTraceContaining(reason);
    }

    private SqlSession open(MySqlServer server, String parameters) throws SQLException {
        return new SqlSession(
                MySqlConnections.open(DatabaseSettingsTest.login(server.sourceUri() + "?" + parameters, files)));
    }

    private Path write(String name, String content) throws IOException {
        return Files.writeString(files.resolve(name), content);
    }
}
