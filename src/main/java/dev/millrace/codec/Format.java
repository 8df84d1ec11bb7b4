package dev.millrace.codec;

import dev.millrace.change.Table;
import dev.millrace.config.Problem;
import java.util.List;
import java.util.Map;
import reactor.core.publisher.Mono;

/** A protocol with its options, as {@link Formats#read} found them. It holds no resources, and no method blocks. */
public interface Format {

    Traits traits();

    /** Whether rows, DDL and watermarks all have keys, as a compacted topic needs. */
    default boolean keysEveryRecord() {
        return traits().keyed();
    }

    /**
     * Checks that the registry answers, if there is one, and that the tables suit their topics. It changes nothing.
     *
     * @param topics each table, after column selection, with its topic
     */
    default Mono<Findings> inspect(FormatContext context, Map<Table, String> topics) {
        return Mono.just(new Findings(List.of(), List.of()));
    }

    /** The caller closes it. */
    Encoder encoder(FormatContext context);

    /** The caller closes it. */
    Decoder decoder(FormatContext context);

    /**
     * What a sink must know of a format to route its records.
     *
     * @param keyed whether row records have keys, which a compacted topic needs
     * @param partitionsByKey whether the key's bytes choose the partition by default, and only a new key splits an update
     * @param rawUpdates whether updates are never split
     * @param topicPerTable whether a topic's name stands for one table's schema in a registry
     * @param ddlToAllPartitions whether DDL goes to every partition of its topic rather than to the first
     * @param watermarks whether there are watermarks, which go to every partition
     */
    record Traits(
            boolean keyed,
            boolean partitionsByKey,
            boolean rawUpdates,
            boolean topicPerTable,
            boolean ddlToAllPartitions,
            boolean watermarks) {}

    /** What {@link #inspect} found. */
    record Findings(List<Problem> problems, List<String> warnings) {}
}
