package dev.millrace.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.support.node.Api;
import dev.millrace.support.node.Api.Reply;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.function.Failable;
import tools.jackson.databind.JsonNode;

/** Sends bodies and headers exactly as given, with no content type unless the headers have one. */
record Client(Api api) {

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    Reply get(String path, String... headers) {
        return send("GET", path, "", headers);
    }

    Reply post(String path, Object body, String... headers) {
        return send("POST", path, body, headers);
    }

    Reply send(String method, String path, Object body, String... headers) {
        BodyPublisher content = body instanceof BodyPublisher given ? given : BodyPublishers.ofString(body.toString());
        var request = HttpRequest.newBuilder(URI.create(api.address() + path))
                .timeout(Duration.ofMinutes(1))
                .method(method, content);
        if (headers.length > 0) {
            request.headers(headers);
        }
        var response = Failable.get(() -> HTTP.send(request.build(), BodyHandlers.ofString()));
        return new Reply(response.statusCode(), response.body());
    }

    /** For the headers that the JDK's client will not send. */
    Reply raw(String... lines) {
        URI address = URI.create(api.address());
        String response = Failable.get(() -> {
            try (var socket = new Socket(address.getHost(), address.getPort())) {
                socket.setSoTimeout(60_000);
                socket.getOutputStream()
                        .write((String.join("\r\n", lines) + "\r\nConnection: close\r\n\r\n").getBytes(UTF_8));
                return new String(socket.getInputStream().readAllBytes(), UTF_8);
            }
        });
        return new Reply(Integer.parseInt(response.substring(9, 12)), StringUtils.substringAfter(response, "\r\n\r\n"));
    }

    /** The body of a reply that must have this status and the shape of every error. */
    static JsonNode refused(Reply reply, int status) {
        assertThat(reply.status()).as(reply.body()).isEqualTo(status);
        JsonNode error = reply.json();
        assertThat(error.required("error_code").asString()).startsWith("CDC:Err");
        assertThat(error.required("error_msg").asString()).isNotBlank();
        assertThat(error.required("remedy").asString()).isNotBlank();
        assertThat(error.required("problems")).isNotEmpty();
        return error;
    }

    /** The fields that a 400 names. */
    static List<String> faultyFields(Reply reply) {
        return refused(reply, 400).required("problems").findValuesAsString("field");
    }
}
