package dev.millrace.codec;

import dev.millrace.codec.avro.AvroFormat;
import dev.millrace.codec.canal.CanalFormat;
import dev.millrace.codec.debezium.DebeziumAvroFormat;
import dev.millrace.codec.debezium.DebeziumFormat;
import dev.millrace.config.FeedConfig;
import dev.millrace.config.Names;
import dev.millrace.config.Parameters;
import dev.millrace.config.ReplicaConfig;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.BiFunction;

/** Reads {@code protocol} and the parameters that shape records. */
public final class Formats {
    private static final String LARGE_MESSAGE_OPTION = "large-message-handle-option";

    private static final List<Protocol> PROTOCOLS = List.of(
            new Protocol("canal-json", CanalFormat.PARAMETERS, CanalFormat::read),
            new Protocol("avro", AvroFormat.PARAMETERS, AvroFormat::read),
            new Protocol("debezium", DebeziumFormat.PARAMETERS, DebeziumFormat::read),
            new Protocol("debezium-avro", DebeziumAvroFormat.PARAMETERS, DebeziumAvroFormat::read));

    private Formats() {}

    /**
     * One value of {@code protocol}.
     *
     * @param parameters the names that {@code reader} asks for
     */
    private record Protocol(
            String name, Set<String> parameters, BiFunction<Parameters, ReplicaConfig, Format> reader) {}

    /** Asks for every format's names. The result means nothing unless {@link Parameters#finish} then returns. */
    public static Format read(FeedConfig config, Parameters parameters) {
        Protocol protocol = protocol(parameters);
        Format format = protocol.reader().apply(parameters, config.replica());
        if (!protocol.parameters().contains(LARGE_MESSAGE_OPTION) && keyOnlyWhenLarge(parameters)) {
            parameters.problem(
                    "handle-key-only is not available with protocol=%s.".formatted(protocol.name()),
                    "Raise the topic's max.message.bytes, or use canal-json with enable-tidb-extension=true.");
        }
        PROTOCOLS.stream()
                .flatMap(other -> other.parameters().stream())
                .filter(name -> !protocol.parameters().contains(name) && !name.equals(LARGE_MESSAGE_OPTION))
                .distinct()
                .sorted()
                .filter(name -> parameters
                        .text(name)
                        .filter(value -> !value.equals("false"))
                        .isPresent())
                .forEach(name -> parameters.ignore(name, "protocol=" + protocol.name() + " does not use it"));
        readUnbuilt(parameters);
        return format;
    }

    /** Whether {@code large-message-handle-option} is {@code handle-key-only}. */
    public static boolean keyOnlyWhenLarge(Parameters parameters) {
        String option = parameters
                .choice(LARGE_MESSAGE_OPTION, List.of("none", "handle-key-only", "claim-check"))
                .orElse("none");
        if (option.equals("claim-check")) {
            parameters.problem(
                    "Claim checks (large-message-handle-option=claim-check) are not supported.",
                    "Raise the topic's max.message.bytes, or use handle-key-only.");
        }
        return option.equals("handle-key-only");
    }

    private static Protocol protocol(Parameters parameters) {
        List<String> names = PROTOCOLS.stream().map(Protocol::name).toList();
        String typed = parameters.text("protocol").orElse("").strip();
        String name = typed.toLowerCase(Locale.ROOT).replace('_', '-');
        if (names.contains(name)) {
            return PROTOCOLS.get(names.indexOf(name));
        }
        String remedy = "Set protocol to one of " + String.join(", ", names) + ".";
        switch (name) {
            case "" -> parameters.problem("The parameter 'protocol' is missing.", remedy);
            case "open-protocol", "default" ->
                parameters.problem("TiCDC's Open Protocol (protocol=%s) is not supported.".formatted(name), remedy);
            case "simple", "canal", "craft", "csv", "maxwell" ->
                parameters.problem("The %s protocol is not supported.".formatted(name), remedy);
            default ->
                parameters.problem(
                        "The protocol '%s' is unknown.".formatted(typed), remedy + " " + Names.suggest(name, names));
        }
        return PROTOCOLS.get(0);
    }

    private static void readUnbuilt(Parameters parameters) {
        parameters.ignore("max-batch-size", "it belongs to the Open Protocol");
        parameters.ignore("encoding-format", "it belongs to the Simple protocol");
        if (parameters.flag("output-row-key").orElse(false)) {
            parameters.problem("output-row-key is not supported: only TiKV has row keys.", "Remove it.");
        }
        parameters
                .choice("large-message-handle-compression", List.of("none", "snappy", "lz4"))
                .filter(compression -> !compression.equals("none"))
                .ifPresent(compression -> parameters.problem(
                        "large-message-handle-compression=%s is not supported.".formatted(compression),
                        "Remove it: the producer compresses whole batches, as 'compression' says."));
    }
}
