package dev.millrace.codec.canal;

import dev.millrace.codec.Decoder;
import dev.millrace.codec.Encoder;
import dev.millrace.codec.Format;
import dev.millrace.codec.FormatContext;
import dev.millrace.codec.Formats;
import dev.millrace.codec.TimestampZone;
import dev.millrace.config.Parameters;
import dev.millrace.config.ReplicaConfig;
import java.util.Set;

/**
 * {@code protocol=canal-json} with its options.
 *
 * @param extension whether records carry TSOs, and there are watermarks
 * @param typeParameters whether {@code mysqlType} has lengths and labels
 * @param changedOldOnly whether {@code old} holds only the columns that changed
 */
public record CanalFormat(
        boolean extension,
        boolean typeParameters,
        boolean changedOldOnly,
        boolean keyOnlyDeletes,
        boolean keyOnlyWhenLarge,
        boolean enumAsLabel,
        boolean rawUpdates,
        TimestampZone zone)
        implements Format {

    public static final Set<String> PARAMETERS = Set.of(
            "enable-tidb-extension",
            "content-compatible",
            "only-output-updated-columns",
            "delete-only-output-handle-key-columns",
            "large-message-handle-option",
            "enum-as-label",
            "output-raw-change-event",
            "time-zone");

    public static CanalFormat read(Parameters parameters, ReplicaConfig replica) {
        boolean contentCompatible = parameters.flag("content-compatible").orElse(false);
        var format = new CanalFormat(
                parameters.flag("enable-tidb-extension").orElse(false),
                contentCompatible,
                parameters.flag("only-output-updated-columns").orElse(false) || contentCompatible,
                parameters.flag("delete-only-output-handle-key-columns").orElse(false),
                Formats.keyOnlyWhenLarge(parameters),
                parameters.flag("enum-as-label").orElse(false),
                parameters.flag("output-raw-change-event").orElse(false),
                TimestampZone.read(parameters));
        if (format.keyOnlyWhenLarge() && !format.extension()) {
            parameters.problem(
                    "handle-key-only needs the extension, which marks the rows that were cut down.",
                    "Add enable-tidb-extension=true.");
        }
        if (replica.integrity().checked()) {
            parameters.warn("The source's log is verified, but only protocol=avro carries a row checksum.");
        }
        return format;
    }

    @Override
    public Traits traits() {
        return new Traits(false, false, rawUpdates, false, false, extension);
    }

    @Override
    public Encoder encoder(FormatContext context) {
        return new CanalEncoder(this, context.clock());
    }

    @Override
    public Decoder decoder(FormatContext context) {
        return new CanalDecoder(this);
    }
}
