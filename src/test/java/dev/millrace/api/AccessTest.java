package dev.millrace.api;

import static dev.millrace.api.Client.refused;
import static dev.millrace.support.node.Api.FEEDS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.change.FeedException;
import dev.millrace.config.Secrets;
import dev.millrace.support.node.EmbeddedNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.http.HttpHeaders;
import org.springframework.mock.env.MockEnvironment;

class AccessTest extends OnSharedNode {

    private static final String AUTHORIZATION = "Authorization";

    @Test
    void withoutATokenAnotherOriginCanNeitherDriveNorRead() {
        for (String origin : List.of("https://pages.example", "http://127.0.0.1:1", "null")) {
            refused(CLIENT.post(FEEDS, request(), "Origin", origin, "Content-Type", "text/plain"), 403);
        }
        refused(CLIENT.raw("GET " + FEEDS + " HTTP/1.1", "Host: rebound.example:8300"), 403);
        refused(CLIENT.raw("GET /actuator/prometheus HTTP/1.1", "Host: 127.0.0.1.example"), 403);
        assertThat(storedIds()).isEmpty();

        CLIENT.get(FEEDS, "Origin", CLIENT.api().address()).ok();
        CLIENT.raw("GET " + FEEDS + " HTTP/1.1", "Host: LocalHost:8300").ok();
        CLIENT.raw("GET " + FEEDS + " HTTP/1.1", "Host: [::1]:8300").ok();
    }

    @Test
    void tokensGuardAllButTheProbesAndTheDocuments(@TempDir Path secrets) throws IOException {
        Files.writeString(secrets.resolve("token"), "full:token\n");
        try (var node = new EmbeddedNode(
                "--millrace.secrets-dir=" + secrets,
                "--millrace.api.token=secret(token)",
                "--millrace.api.read-token=read-token")) {
            var client = new Client(node.api());
            String basic = "Basic " + HttpHeaders.encodeBasicAuth("anyone", "full:token", UTF_8);

            for (String closed : List.of(FEEDS, "/api/v2/status", "/actuator/prometheus", "/%61pi/v2/changefeeds")) {
                refused(client.get(closed), 401);
            }
            for (String wrong : List.of("Bearer full", "Bearer full:token2", "Bearer", "Basic !", "Basic Og==", "x")) {
                refused(client.get(FEEDS, AUTHORIZATION, wrong), 401);
            }
            for (String open : List.of("/actuator/health/liveness", "/v3/api-docs", "/swagger-ui/index.html")) {
                assertThat(client.get(open).status()).as(open).isEqualTo(200);
            }
            assertThat(client.raw("GET /swagger-ui/.." + FEEDS + " HTTP/1.1", "Host: localhost")
                            .status())
                    .isEqualTo(404);

            client.get(FEEDS, AUTHORIZATION, "bearer read-token").ok();
            client.post("/api/v2/tso", "", AUTHORIZATION, "Bearer read-token").ok();
            for (String write : List.of(FEEDS, FEEDS + "?dry_run=true", "/api/v2/verify_table", "/api/v2/log")) {
                refused(client.post(write, request(), AUTHORIZATION, "Bearer read-token"), 403);
            }

            assertThat(Client.faultyFields(client.post(FEEDS, request(), AUTHORIZATION, basic)))
                    .containsExactly("source_uri");
            refused(client.get(FEEDS, AUTHORIZATION, basic, "Origin", "https://pages.example"), 403);
            client.raw("GET " + FEEDS + " HTTP/1.1", "Host: cdc.example", "Authorization: Bearer full:token")
                    .ok();
        }
    }

    @Test
    void listeningBeyondLoopbackNeedsAToken() {
        var everywhere = new MockEnvironment().withProperty("server.address", "0.0.0.0");
        var unset = new MockEnvironment().withProperty("server.address", "");
        var ownManagementPort = new MockEnvironment()
                .withProperty("server.address", "127.0.0.1")
                .withProperty("management.server.port", "9300");

        for (MockEnvironment environment : List.of(everywhere, unset, ownManagementPort)) {
            assertThatThrownBy(() -> tokens(" ", environment))
                    .isInstanceOf(FeedException.class)
                    .hasMessageContaining("not a loopback address");
            assertThat(tokens("token", environment).areSet()).isTrue();
        }
    }

    private static Tokens tokens(String token, MockEnvironment environment) {
        return new Tokens(new ApiSettings("", new ApiSettings.Api(token, "")), new Secrets(null), environment);
    }
}
