package dev.millrace.kafka;

import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.HexFormat;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Asks a bootstrap server one question before a client without TLS may connect. Kafka's clients take the first four
 * bytes of any reply for its length and allocate that much: 350 MB for a TLS listener's, 1.2 GB for a web server's.
 */
final class ListenerProbe {

    private static final Logger log = LoggerFactory.getLogger(ListenerProbe.class);

    /** Its length, ApiVersions, version 0, a correlation id and an empty client id. */
    private static final byte[] REQUEST =
            HexFormat.ofDelimiter(" ").parseHex("00 00 00 0a 00 12 00 00 00 00 00 00 00 00");

    private static final int LONGEST_REPLY = 1 << 20;
    private static final int TLS_ALERT = 0x1503;
    private static final int SERVERS_TRIED = 2;
    private static final int TIMEOUT_MS = 750;

    private ListenerProbe() {}

    /** Blocks. Throws a fatal {@link FeedException} if the first server to answer is not Kafka without TLS. */
    static void requirePlainKafka(String cluster) {
        int length = Stream.of(cluster.split(","))
                .limit(SERVERS_TRIED)
                .map(ListenerProbe::replyLength)
                .filter(OptionalInt::isPresent)
                .mapToInt(OptionalInt::getAsInt)
                .findFirst()
                .orElse(0);
        if (length >>> Short.SIZE == TLS_ALERT) {
            throw FeedException.fatal(
                    ErrorCode.KAFKA_CONFIG,
                    "The server at %s expects TLS.".formatted(cluster),
                    "Add enable-tls=true to the URI, with ca if a private authority signed the brokers' certificates.");
        }
        if (length < 0 || length > LONGEST_REPLY) {
            throw FeedException.fatal(
                    ErrorCode.KAFKA_CONFIG,
                    "The server at %s is not a Kafka broker.".formatted(cluster),
                    "Check the URI's hosts and ports.");
        }
    }

    private static OptionalInt replyLength(String server) {
        try (var socket = new Socket()) {
            socket.setSoTimeout(TIMEOUT_MS);
            socket.connect(new InetSocketAddress(Utils.getHost(server), Utils.getPort(server)), TIMEOUT_MS);
            socket.getOutputStream().write(REQUEST);
            return OptionalInt.of(new DataInputStream(socket.getInputStream()).readInt());
        } catch (IOException e) {
            log.debug("{} did not answer the probe; the heartbeat reports that", server, e);
            return OptionalInt.empty();
        }
    }
}
