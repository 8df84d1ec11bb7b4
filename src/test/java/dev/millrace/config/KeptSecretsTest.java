package dev.millrace.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Optional;
import org.junit.jupiter.api.Test;

class KeptSecretsTest {

    private static final String CONFIG = """
            {"sink": {"schema_registry": "https://me:registry-pw@reg", "kafka_config": {"sasl_password": "broker-pw",
              "sasl_oauth_client_secret": "oauth-pw", "sasl_oauth_token_url": "https://idp/token"}}}""";
    private static final FeedConfig STORED = feed("kafka://k/t", CONFIG);
    private static final String SHOWN =
            ReplicaDocument.of(STORED.replica()).shown().toString();

    @Test
    void maskedOrOmittedSecretsAreKept() {
        assertThat(update(STORED, null, SHOWN).replica().sinkDefaults())
                .isEqualTo(STORED.replica().sinkDefaults());
        assertThat(update(STORED, "kafka://k/other", null).replica()).isEqualTo(STORED.replica());
        var inUri = feed("kafka://u:p%25@k/t?sasl-password=a%26b&schema-registry=https://me:p%2Fw@reg/a%20b", "{}");
        assertThat(update(inUri, null, null)).isEqualTo(inUri);
    }

    @Test
    void aKeptSecretNeverReachesAnotherServer() {
        assertThatThrownBy(() -> update(STORED, "kafka://other/t", null)).hasMessageContaining("another server");
        assertThatThrownBy(() -> update(STORED, "kafka://other/t", SHOWN)).hasMessageContaining("another server");
        assertThatThrownBy(() -> update(STORED, null, SHOWN.replace("idp", "other")))
                .hasMessageContaining("sasl_oauth_client_secret");
        assertThatThrownBy(() -> update(STORED, "kafka://k/t?sasl-oauth-token-url=https://other", null))
                .hasMessageContaining("sasl_oauth_client_secret");
        assertThatThrownBy(() -> update(
                        feed("kafka://k/t?sasl-oauth-client-secret=pw&sasl-oauth-token-url=https://idp", "{}"),
                        "kafka://k/t?sasl-oauth-client-secret=xxxxx&sasl-oauth-token-url=https://other",
                        null))
                .hasMessageContaining("another server");
        assertThat(update(STORED, null, SHOWN.replace("@reg", "@other"))
                        .replica()
                        .document())
                .doesNotContain("registry-pw");
    }

    @Test
    void secretsThatAreGivenAgainMayGoAnywhere() {
        assertThat(update(STORED, "kafka://other/t", CONFIG).replica()).isEqualTo(STORED.replica());
    }

    private static FeedConfig update(FeedConfig previous, String sink, String config) {
        return KeptSecrets.update(
                previous,
                Optional.ofNullable(sink).map(text -> ConnectorUri.parse(UriField.SINK, text)),
                Optional.ofNullable(config).map(ReplicaDocumentTest::read));
    }

    private static FeedConfig feed(String sink, String config) {
        return new FeedConfig(
                "feed",
                ConnectorUri.parse(UriField.SOURCE, "mysql://db"),
                ConnectorUri.parse(UriField.SINK, sink),
                0,
                ReplicaConfig.fromDocument(config));
    }
}
