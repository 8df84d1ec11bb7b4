package dev.millrace.sink.sql;

import static dev.millrace.support.Tables.insert;
import static dev.millrace.support.Tables.optional;
import static dev.millrace.support.Tables.required;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.change.ColumnType;
import dev.millrace.change.DataType;
import dev.millrace.change.Table;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Flux;

/** Measures the sink alone, from rows in memory to their commit. The shared servers do not sync to disk. */
class SqlSinkSoak {

    private static final Logger log = LoggerFactory.getLogger(SqlSinkSoak.class);

    private static final int ROWS = Integer.getInteger("rows", 500_000);
    private static final int BATCH_ROWS = 500;
    private static final int BATCHES_IN_FLIGHT = 100;

    @OnEachTarget
    void insertsThenUpdates(Target target) {
        try (var bench = new Bench(target)) {
            Table parcel = bench.table(
                    "parcel",
                    required("id", DataType.BIGINT),
                    optional("fee", ColumnType.of(DataType.DECIMAL, 8, 2)),
                    optional("note", ColumnType.of(DataType.VARCHAR, 255, 0)),
                    optional("sent", DataType.DATETIME));
            for (String pass : List.of("inserts", "updates")) {
                long began = System.nanoTime();
                Flux.range(0, ROWS)
                        .map(id -> insert(parcel, id, "12.50", pass.repeat(15), "2031-04-05 06:07:08"))
                        .buffer(BATCH_ROWS)
                        .flatMap(rows -> bench.sink().write(bench.batch(rows)), BATCHES_IN_FLIGHT)
                        .blockLast(Duration.ofMinutes(10));
                log.warn("{}: {} {} a second", target, ROWS * 1_000_000_000L / (System.nanoTime() - began), pass);
                assertThat(bench.rows("SELECT count(*) FROM $.parcel WHERE note LIKE '" + pass + "%'"))
                        .containsExactly(Integer.toString(ROWS));
            }
        }
    }
}
