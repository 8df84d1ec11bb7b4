package dev.millrace.sink.kafka;

import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import dev.millrace.change.TableName;
import java.util.HashMap;
import java.util.Map;

/** Finds topics whose names differ only in '.' and '_', of which a cluster can have just one. */
final class TopicNames {

    private final Map<String, Claim> claims = new HashMap<>();

    TopicNames(String defaultTopic) {
        claim(new Claim(defaultTopic, "the default topic"));
    }

    /** Throws a fatal {@link FeedException} that names both tables. */
    void claim(String topic, TableName table) {
        claim(new Claim(topic, "for table " + table));
    }

    private void claim(Claim claim) {
        Claim first = claims.putIfAbsent(claim.topic().replace('.', '_'), claim);
        if (first != null && !first.topic().equals(claim.topic())) {
            throw FeedException.fatal(
                    ErrorCode.DISPATCHER_FAILED,
                    "The topics '%s' (%s) and '%s' (%s) collide, because Kafka takes '.' and '_' for the same."
                            .formatted(first.topic(), first.owner(), claim.topic(), claim.owner()),
                    "Give one of the tables a dispatcher with another topic, or put '-' between {schema} and {table}.");
        }
    }

    private record Claim(String topic, String owner) {}
}
