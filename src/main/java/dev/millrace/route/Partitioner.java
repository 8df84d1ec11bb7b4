package dev.millrace.route;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.change.Row;
import dev.millrace.change.RowChange;
import dev.millrace.change.Table;
import dev.millrace.change.TableName;
import java.util.Arrays;
import java.util.zip.CRC32;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** Chooses a row's partition. Consumers depend on these hashes, which are TiCDC's and Kafka's own. */
interface Partitioner {

    int partition(RowChange change, byte @Nullable [] key, int partitions);

    static Partitioner byTable(TableName name) {
        long hash = hash(name);
        return (change, key, partitions) -> (int) (hash % partitions);
    }

    static Partitioner byCommitTs() {
        return (change, key, partitions) ->
                (int) Long.remainderUnsigned(change.commit().ts(), partitions);
    }

    /** A table without a key stays in one partition, and so in order. */
    static Partitioner byKeyBytes(TableName name) {
        Partitioner keyless = byTable(name);
        return (change, key, partitions) -> key == null
                ? keyless.partition(change, null, partitions)
                : Utils.toPositive(Utils.murmur2(key)) % partitions;
    }

    static Partitioner byValues(Table table, int[] columns) {
        long tableHash = hash(table.name());
        byte[][] names = Arrays.stream(columns)
                .mapToObj(column -> table.columns().get(column).name().getBytes(UTF_8))
                .toArray(byte[][]::new);
        return (change, key, partitions) -> {
            Row row = change.row();
            var crc = new CRC32();
            long hash = tableHash;
            for (int index = 0; index < columns.length; index++) {
                int column = columns[index];
                if (row.isPresent(column)) {
                    crc.reset();
                    crc.update(names[index]);
                    crc.update(row.bytes(), row.start(column), row.length(column));
                    hash ^= crc.getValue();
                }
            }
            return (int) (hash % partitions);
        };
    }

    private static long hash(TableName name) {
        var crc = new CRC32();
        crc.update((name.schema() + name.table()).getBytes(UTF_8));
        return crc.getValue();
    }
}
