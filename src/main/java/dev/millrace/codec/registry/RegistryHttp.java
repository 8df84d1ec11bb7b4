package dev.millrace.codec.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import dev.millrace.codec.FormatContext;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.net.URI;
import java.time.Duration;
import java.util.Base64;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.pem.PemContent;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.MediaType;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.netty.http.client.HttpClient;
import reactor.netty.resources.ConnectionProvider;

/** Single attempts at a request. Secret files are read, and replies handled, on the worker rather than an event loop. */
final class RegistryHttp implements AutoCloseable {
    private static final MediaType CONTENT_TYPE = MediaType.valueOf("application/vnd.schemaregistry.v1+json");
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final Duration IDLE_TIME = Duration.ofSeconds(30);
    private static final int MAX_REPLY_BYTES = 8 << 20;

    private final RegistrySettings settings;
    private final FormatContext context;
    private final Scheduler worker;
    private final RegistryFailures failures;
    private final ConnectionProvider connections;
    // Only the worker touches it.
    private @Nullable Client client;

    private record Pems(String ca, String cert, String key) {}

    private record Client(Pems pems, WebClient web) {}

    RegistryHttp(RegistrySettings settings, FormatContext context, Scheduler worker, int maxConnections) {
        this.settings = settings;
        this.context = context;
        this.worker = worker;
        this.failures = new RegistryFailures(settings.url());
        this.connections = ConnectionProvider.builder("registry-" + context.feedId())
                .maxConnections(maxConnections)
                .maxIdleTime(IDLE_TIME)
                .evictInBackground(IDLE_TIME)
                .build();
    }

    Mono<Reply> get(String path) {
        return send(HttpMethod.GET, path, new byte[0]);
    }

    Mono<Reply> post(String path, byte[] json) {
        return send(HttpMethod.POST, path, json);
    }

    @Override
    public void close() {
        connections.dispose();
    }

    private Mono<Reply> send(HttpMethod method, String path, byte[] json) {
        return Mono.defer(() -> {
                    var request = web().method(method)
                            .uri(URI.create(settings.url() + path))
                            .accept(CONTENT_TYPE, MediaType.APPLICATION_JSON)
                            .headers(this::authorize);
                    return (json.length == 0
                                    ? request
                                    : request.contentType(CONTENT_TYPE).bodyValue(json))
                            .exchangeToMono(response -> response.bodyToMono(String.class)
                                    .defaultIfEmpty("")
                                    .map(body -> new Reply(response.statusCode().value(), body)))
                            .publishOn(worker)
                            .timeout(TIMEOUT, context.timers());
                })
                .subscribeOn(worker)
                .onErrorMap(failures::of)
                .doOnNext(failures::requireAnswer);
    }

    private void authorize(HttpHeaders headers) {
        if (!settings.user().isEmpty()) {
            String credentials = context.secrets().resolve(settings.user()) + ":"
                    + context.secrets().resolve(settings.password());
            headers.setBasicAuth(Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8)));
        }
    }

    private WebClient web() {
        var pems = new Pems(file(settings.ca()), file(settings.cert()), file(settings.key()));
        if (client == null || !client.pems().equals(pems)) {
            HttpClient http = HttpClient.create(connections);
            if (settings.url().startsWith("https:")) {
                var tls = tls(pems);
                http = http.secure(spec -> spec.sslContext(tls));
            }
            // Loads the event loops and the resolver here, where blocking is allowed.
            http.warmup().block();
            client = new Client(
                    pems,
                    WebClient.builder()
                            .clientConnector(new ReactorClientHttpConnector(http))
                            .codecs(codecs -> codecs.defaultCodecs().maxInMemorySize(MAX_REPLY_BYTES))
                            .build());
        }
        return client.web();
    }

    private String file(String name) {
        return name.isEmpty() ? "" : context.secrets().readFile(name);
    }

    private SslContext tls(Pems pems) {
        try {
            var builder = SslContextBuilder.forClient();
            if (!settings.ca().isEmpty()) {
                builder.trustManager(PemContent.of(pems.ca()).getCertificates());
            }
            if (!settings.cert().isEmpty()) {
                builder.keyManager(
                        PemContent.of(pems.key()).getPrivateKey(),
                        PemContent.of(pems.cert()).getCertificates());
            }
            return builder.build();
        } catch (SSLException | IllegalStateException | IllegalArgumentException e) {
            throw FeedException.fatal(
                            ErrorCode.SCHEMA_REGISTRY,
                            "The registry's certificate or key files cannot be read: " + e.getMessage(),
                            "Give schema-registry-ca, -cert and -key as PEM files, the key without a password.")
                    .causedBy(e);
        }
    }
}
