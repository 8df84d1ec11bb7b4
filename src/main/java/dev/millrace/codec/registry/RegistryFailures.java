package dev.millrace.codec.registry;

import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import dev.millrace.change.Obstacle;
import io.netty.handler.ssl.NotSslRecordException;
import java.io.IOException;
import java.security.cert.CertificateException;
import java.util.List;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLHandshakeException;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.springframework.core.io.buffer.DataBufferLimitException;
import org.springframework.web.reactive.function.client.WebClientException;

/** Decides which of a registry's failures waiting can mend. */
record RegistryFailures(String url) {

    FeedException of(Throwable error) {
        List<Throwable> causes = ExceptionUtils.getThrowableList(error);
        Throwable root = ExceptionUtils.getRootCause(error);
        if (error instanceof FeedException classified) {
            return classified;
        }
        if (causes.stream().anyMatch(RegistryFailures::isTlsRefusal)) {
            return fatal(
                            "cannot be reached over TLS: " + StringUtils.abbreviate(root.getMessage(), 200),
                            "Check the URL's scheme and host, schema-registry-ca, and schema-registry-cert and -key.")
                    .causedBy(error);
        }
        if (root instanceof DataBufferLimitException) {
            return fatal("sent a reply of more than 8 MiB", "Check that schema-registry is the registry's URL.");
        }
        if (error instanceof TimeoutException) {
            return silent();
        }
        if (error instanceof WebClientException || causes.stream().anyMatch(IOException.class::isInstance)) {
            return outage("cannot be reached: " + ExceptionUtils.getMessage(root))
                    .causedBy(error);
        }
        return FeedException.of(error);
    }

    /** Throws for the statuses that mean the same whatever was asked. */
    void requireAnswer(Reply reply) {
        if (reply.status() >= 500 || reply.status() == 408 || reply.status() == 429) {
            throw outage("answered " + reply.describe());
        }
        if (reply.status() == 401 || reply.status() == 403) {
            throw fatal(
                    "refused the credentials with " + reply.describe(),
                    "Put a user that may read and write the subjects in schema-registry, as https://user:password@host.");
        }
    }

    FeedException silent() {
        return outage("does not answer");
    }

    FeedException notARegistry(Reply reply) {
        return fatal(
                "answered " + reply.describe() + ", but not as Confluent's API would",
                "Set schema-registry to the URL under which /subjects is found.");
    }

    FeedException fatal(String fault, String remedy) {
        return FeedException.fatal(ErrorCode.SCHEMA_REGISTRY, sentence(fault), remedy);
    }

    private FeedException outage(String fault) {
        return FeedException.retriable(
                ErrorCode.SCHEMA_REGISTRY,
                new Obstacle(Obstacle.Kind.REGISTRY, url),
                sentence(fault),
                "Check that the registry is up and reachable at that URL.");
    }

    private String sentence(String fault) {
        return "The schema registry at %s %s.".formatted(url, fault);
    }

    // A handshake that times out or is cut is an outage. One that either side refuses is not.
    private static boolean isTlsRefusal(Throwable cause) {
        return cause instanceof CertificateException
                || cause instanceof NotSslRecordException
                || (cause instanceof SSLHandshakeException
                        && String.valueOf(cause.getMessage()).contains("fatal alert"));
    }
}
