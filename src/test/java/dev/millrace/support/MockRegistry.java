package dev.millrace.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
import org.apache.commons.lang3.StringUtils;
import tools.jackson.databind.json.JsonMapper;

/** The part of Confluent's registry API that Millrace uses, on loopback, with faults. Subjects are BACKWARD compatible. */
public final class MockRegistry implements AutoCloseable {
    private final HttpServer server;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<String> schemas = new ArrayList<>();
    private final Map<String, List<Integer>> subjects = new HashMap<>();
    private final Set<String> unchecked = ConcurrentHashMap.newKeySet();
    private final AtomicInteger requests = new AtomicInteger();
    private final AtomicInteger open = new AtomicInteger();
    private volatile CountDownLatch gate = new CountDownLatch(0);
    private volatile int failure;
    private volatile String authorization;

    private record Answer(int status, Object body) {}

    private MockRegistry(HttpServer server) throws IOException {
        this.server = server;
        server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", this::serve);
        server.setExecutor(threads);
        server.start();
    }

    public static MockRegistry start() {
        try {
            return new MockRegistry(HttpServer.create());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static MockRegistry startTls(HttpsConfigurator tls) throws IOException {
        HttpsServer server = HttpsServer.create();
        server.setHttpsConfigurator(tls);
        return new MockRegistry(server);
    }

    public String url() {
        return (server instanceof HttpsServer ? "https" : "http") + "://127.0.0.1:"
                + server.getAddress().getPort();
    }

    public void requireLogin(String user, String password) {
        authorization = "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
    }

    /** Answers every request with {@code status} until {@link #heal}. */
    public void failWith(int status) {
        failure = status;
    }

    /** Leaves every request unanswered until {@link #heal}. */
    public void hang() {
        gate = new CountDownLatch(1);
    }

    public void heal() {
        failure = 0;
        gate.countDown();
    }

    /** Sets the subject's compatibility to NONE. */
    public void allowAnyChange(String subject) {
        unchecked.add(subject);
    }

    public int requests() {
        return requests.get();
    }

    /** The requests that are being held or answered right now. */
    public int openRequests() {
        return open.get();
    }

    public synchronized Schema schema(int id) {
        return new Schema.Parser().parse(schemas.get(id - 1));
    }

    /** Oldest first. */
    public synchronized List<Schema> versions(String subject) {
        return subjects.getOrDefault(subject, List.of()).stream()
                .map(this::schema)
                .toList();
    }

    /** Adds a schema with no check, and returns its id. */
    public synchronized int add(String subject, String schema) {
        if (!schemas.contains(schema)) {
            schemas.add(schema);
        }
        int id = schemas.indexOf(schema) + 1;
        List<Integer> versions = subjects.computeIfAbsent(subject, unused -> new ArrayList<>());
        if (!versions.contains(id)) {
            versions.add(id);
        }
        return id;
    }

    @Override
    public void close() {
        heal();
        server.stop(0);
        threads.shutdownNow();
    }

    private void serve(HttpExchange exchange) throws IOException {
        requests.incrementAndGet();
        open.incrementAndGet();
        try (exchange) {
            byte[] request = exchange.getRequestBody().readAllBytes();
            gate.await();
            Answer answer = answer(exchange, request);
            byte[] body = JsonMapper.shared().writeValueAsBytes(answer.body());
            exchange.getResponseHeaders().add("Content-Type", "application/vnd.schemaregistry.v1+json");
            exchange.sendResponseHeaders(answer.status(), body.length);
            exchange.getResponseBody().write(body);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            open.decrementAndGet();
        }
    }

    private synchronized Answer answer(HttpExchange exchange, byte[] request) {
        String path = exchange.getRequestURI().getPath();
        String subject = StringUtils.substringBetween(path, "/subjects/", "/versions");
        if (failure != 0) {
            return error(failure, "Injected failure");
        } else if (authorization != null
                && !authorization.equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
            return error(401, "Unauthorized");
        } else if (path.equals("/")) {
            return new Answer(200, Map.of());
        } else if (path.matches("/schemas/ids/[1-9][0-9]*")) {
            int id = Integer.parseInt(StringUtils.substringAfterLast(path, "/"));
            return id > schemas.size() ? error(404, "Schema not found") : found(id);
        } else if (subject != null && exchange.getRequestMethod().equals("POST")) {
            return register(
                    subject,
                    JsonMapper.shared().readTree(request).required("schema").stringValue());
        } else if (path.endsWith("/latest") && subjects.containsKey(subject)) {
            return found(latest(subject));
        }
        return error(404, "Not found");
    }

    private Answer register(String subject, String text) {
        Schema schema = new Schema.Parser().parse(text);
        List<Integer> versions = subjects.getOrDefault(subject, List.of());
        boolean checked =
                !versions.isEmpty() && !unchecked.contains(subject) && !versions.contains(schemas.indexOf(text) + 1);
        if (checked
                && !SchemaCompatibility.checkReaderWriterCompatibility(schema, schema(latest(subject)))
                        .getResult()
                        .getIncompatibilities()
                        .isEmpty()) {
            return error(409, "Schema being registered is incompatible with an earlier schema");
        }
        return new Answer(200, Map.of("id", add(subject, text)));
    }

    private int latest(String subject) {
        List<Integer> versions = subjects.get(subject);
        return versions.get(versions.size() - 1);
    }

    private Answer found(int id) {
        return new Answer(200, Map.of("id", id, "schema", schemas.get(id - 1)));
    }

    private static Answer error(int status, String message) {
        return new Answer(status, Map.of("error_code", status, "message", message));
    }
}
