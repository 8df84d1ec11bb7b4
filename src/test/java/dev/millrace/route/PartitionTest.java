package dev.millrace.route;

import static dev.millrace.support.Tables.insert;
import static dev.millrace.support.Tables.optional;
import static dev.millrace.support.Tables.required;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.millrace.change.DataType;
import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import dev.millrace.change.RowChange;
import dev.millrace.change.Table;
import dev.millrace.change.UniqueKey;
import dev.millrace.support.Tables;
import java.util.List;
import org.apache.kafka.clients.producer.internals.BuiltInPartitioner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PartitionTest {
    // With this many partitions, the partition is almost the whole hash.
    private static final int MANY = Integer.MAX_VALUE;
    private static final Table DECLARED = Tables.withKeys(
            Tables.table(
                    "test.t1",
                    required("COL2", DataType.INT),
                    required("Col1", DataType.INT),
                    optional("c", DataType.INT)),
            List.of(),
            new UniqueKey("index1", List.of(1, 0)));

    @ParameterizedTest
    @CsvSource({
        "table, test_default1.table, 0, , 16, 14, 184812334",
        "default, test_default2.table, 0, , 16, 0, 2375053696",
        "TABLE, test_table.table, 0, , 16, 15, 2598963631",
        "index-value, test.t1, 11, , 16, 2, 1636506354",
        "rowid, test.t1, 22, , 16, 11, 3551467659",
        "index_value, test.t2, 11, 22, 16, 5, 1765247205",
        "index-value, test.t2, 11, 0, 16, 14, 3360251966",
        "index-value, test.t2, 11, 33, 16, 2, 120293682",
        "index-value, test_index_value.table1, 11, , 10, 9, 618103419"
    })
    void hashesAreTiCdcs(String partitioner, String name, int a, Integer b, int partitions, int expected, long hash) {
        Table table = Tables.withKeys(
                Tables.table(name, required("a", DataType.INT), required("b", DataType.INT)),
                b == null ? List.of(0) : List.of(0, 1));
        RowChange change = insert(table, a, b == null ? 5 : b);
        String rule = "'partition':'" + partitioner + "'";

        assertThat(partition(rule, change, partitions)).isEqualTo(expected);
        assertThat(partition(rule, change, MANY)).isEqualTo(hash % MANY);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'partition':'index-value'",
                "'partition':'index-value','index':'INDEX1'",
                "'partition':'columns','columns':['col2','col1']",
                "'partition':'columns','columns':['col2','col1','c','COL1']"
            })
    void namesAreFoundInAnyCaseButHashedAsDeclaredAndNullsAreSkipped(String rule) {
        assertThat(partition(rule, insert(DECLARED, 22, 11, null), 16)).isEqualTo(5);
        assertThat(partition(rule, Tables.delete(DECLARED, 22, 11, null), MANY)).isEqualTo(2446154085L % MANY);
    }

    @Test
    void tsGoesByTheCommitTso() {
        assertThat(partition("'partition':'ts'", Tables.at(1, insert(Tables.PARCEL, 7, null)), 2))
                .isEqualTo(1);
        assertThat(partition("'partition':'ts'", insert(Tables.PARCEL, 7, null), 1000))
                .isEqualTo(3);
    }

    @Test
    void keyIsKafkasOwnPartitionerAndFallsBackOnTheTable() {
        TableRoute route =
                Configs.router("", new Router.Options(true, true, false, false)).route(Tables.PARCEL);
        RowChange change = insert(Tables.PARCEL, 7, null);

        for (int id = 0; id < 50; id++) {
            byte[] key = ("{\"id\":" + id + "}").getBytes(UTF_8);
            assertThat(route.partition(change, key, 6)).isEqualTo(BuiltInPartitioner.partitionForKey(key, 6));
        }
        assertThat(route.partition(change, null, 6)).isEqualTo(2);
        assertThatThrownBy(() -> Configs.dispatching("'partition':'key'", Configs.CANAL))
                .hasMessageContaining("writes none");
    }

    @ParameterizedTest
    @ValueSource(strings = {"'partition':'index-value','index':'nope'", "'partition':'columns','columns':['nope']"})
    void anUnknownIndexOrColumnIsFatal(String rule) {
        FeedException failure = catchThrowableOfType(
                FeedException.class,
                () -> Configs.dispatching(rule, Configs.CANAL).route(DECLARED));

        assertThat(failure.code()).isEqualTo(ErrorCode.DISPATCHER_FAILED);
        assertThat(failure.isRetriable()).isFalse();
        assertThat(failure).hasMessageContainingAll("test.t1", "'nope'");
    }

    private static long partition(String rule, RowChange change, int partitions) {
        return Configs.dispatching(rule, Configs.CANAL).route(change.table()).partition(change, null, partitions);
    }
}
