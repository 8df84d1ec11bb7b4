package dev.millrace.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.change.FeedException;
import dev.millrace.config.ConnectorUri;
import dev.millrace.config.Host;
import dev.millrace.config.InvalidInputException;
import dev.millrace.config.Parameters;
import dev.millrace.config.Secrets;
import dev.millrace.config.UriField;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DatabaseSettingsTest {

    @TempDir
    Path secrets;

    static Login login(String text, Path secrets) {
        var uri = ConnectorUri.parse(UriField.SOURCE, text);
        var parameters = new Parameters(uri);
        var settings = DatabaseSettings.read(uri, parameters, 3306);
        parameters.finish();
        return settings.login(new Secrets(secrets));
    }

    @Test
    void resolvesSecretsAndNeverShowsThem() throws IOException {
        Files.writeString(secrets.resolve("db"), "hunter2\n");
        Login login = login("mysql://cdc:secret(db)@db/", secrets);
        assertThat(login.host()).isEqualTo(new Host("db", 3306));
        assertThat(login.password()).isEqualTo("hunter2");
        assertThat(login.sslMode()).isEqualTo(SslMode.PREFERRED);
        assertThat(login.toString()).doesNotContain("hunter2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mysql://u@a,b/                                       | names 2 servers
            mysql://u@/                                          | names 0 servers
            mysql://db/                                          | no user
            mysql://u@db/?ssl-mode=on                            | cannot be 'on'
            mysql://u@db/?ssl-cert=c                             | Only one of
            mysql://u@db/?ssl-mode=DISABLED&ssl-cert=c&ssl-key=k | cannot be used
            mysql://u@db/?ssl-mode=required&ssl-ca=c             | would not be checked
            mysql://u@db/?allowLocalInfile=true                  | is unknown
            """)
    void refuses(String uri, String message) {
        assertThatThrownBy(() -> login(uri, secrets))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource({"''", "not PEM", "-----BEGIN CERTIFICATE-----\\nAAAA\\n-----END CERTIFICATE-----"})
    void namesAFileThatHoldsNoCertificate(String content) throws IOException {
        Files.writeString(secrets.resolve("ca.pem"), content.translateEscapes());
        assertThatThrownBy(() -> login("mysql://u@db/?ssl-ca=ca.pem", secrets))
                .isInstanceOf(FeedException.class)
                .hasMessageContaining("'ssl-ca' holds no readable certificate");
    }
}
