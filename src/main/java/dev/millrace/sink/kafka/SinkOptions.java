package dev.millrace.sink.kafka;

import dev.millrace.codec.Format;
import dev.millrace.codec.Formats;
import dev.millrace.config.ConnectorUri;
import dev.millrace.config.FeedConfig;
import dev.millrace.config.InvalidInputException;
import dev.millrace.config.Parameters;
import dev.millrace.kafka.ClusterAddress;
import dev.millrace.kafka.security.KafkaSecurity;
import dev.millrace.route.Router;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;

/**
 * What a Kafka sink's URI says.
 *
 * @param watermarkInterval zero if there are no watermarks, by choice or in this format
 */
record SinkOptions(
        ClusterAddress cluster,
        Format format,
        TopicOptions topics,
        ProducerOptions producer,
        Duration watermarkInterval,
        List<String> warnings) {

    static final String TLS_SCHEME = "kafka+ssl";

    /** Throws {@link InvalidInputException} with every problem. */
    static SinkOptions read(FeedConfig config) {
        ConnectorUri uri = config.sink();
        Parameters parameters = parameters(config);
        if (uri.hosts().isEmpty()) {
            parameters.problem("The URI names no broker.", "Write it as kafka://host:9092/topic?protocol=canal-json.");
        }
        if (uri.user().isPresent()) {
            parameters.problem(
                    "A Kafka URI takes no user or password before its hosts.",
                    "Give them as sasl-mechanism, sasl-user and sasl-password.");
        }
        var cluster = ClusterAddress.of(uri.hosts(), KafkaSecurity.read(parameters));
        Format format = Formats.read(config, parameters);
        var topics = TopicOptions.read(uri.path(), parameters);
        var producer = ProducerOptions.read(config.id(), parameters);
        Duration watermarkInterval = parameters.duration("watermark-interval").orElse(Duration.ofSeconds(1));
        if (!format.traits().watermarks()) {
            if (!watermarkInterval.isZero()) {
                parameters.ignore("watermark-interval", "this protocol, as it is set, has no watermarks");
            }
            watermarkInterval = Duration.ZERO;
        }
        return new SinkOptions(cluster, format, topics, producer, watermarkInterval, parameters.finish());
    }

    /** Throws {@link InvalidInputException} if a dispatcher or column selector is malformed. */
    Router router(FeedConfig config) {
        Format.Traits traits = format.traits();
        return Router.of(
                config.replica(),
                topics.defaultTopic(),
                new Router.Options(
                        traits.keyed(), traits.partitionsByKey(), traits.rawUpdates(), traits.topicPerTable()));
    }

    private static Parameters parameters(FeedConfig config) {
        if (!config.sink().scheme().equals(TLS_SCHEME)) {
            return config.sinkParameters();
        }
        var defaults = new HashMap<>(config.replica().sinkDefaults());
        defaults.put("enable-tls", "true");
        return new Parameters(config.sink(), defaults);
    }
}
