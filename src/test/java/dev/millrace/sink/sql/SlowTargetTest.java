package dev.millrace.sink.sql;

import static dev.millrace.support.Tables.insert;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.change.Change;
import dev.millrace.change.FeedException;
import dev.millrace.change.Obstacle;
import dev.millrace.change.Table;
import dev.millrace.support.Waits;
import dev.millrace.support.mysql.SqlSession;
import dev.millrace.support.proxy.TcpProxy;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

class SlowTargetTest {

    @OnEachTarget
    void aLockedTargetIsNamedAndClosingFreesTheThread(Target target) {
        try (var bench = new Bench(target);
                var proxy = TcpProxy.to(target.port());
                SqlSession locker = target.session()) {
            Table parcel = bench.simple("parcel");
            bench.uri = target.uri(proxy.port());
            bench.write(insert(parcel, 1, "a"));
            Waits.patiently("the sink to rest")
                    .until(() -> bench.sink().holdup().isEmpty());
            locker.execute("BEGIN", "SELECT * FROM " + bench.schema + ".parcel FOR UPDATE");
            CompletableFuture<Void> blocked = bench.send(insert(parcel, 1, "b"));

            FeedException holdup = Waits.patiently("a holdup")
                    .until(bench.sink()::holdup, Optional::isPresent)
                    .orElseThrow();
            assertThat(holdup.obstacle()).contains(new Obstacle(Obstacle.Kind.TARGET, "127.0.0.1:" + proxy.port()));

            proxy.hold();
            bench.sink().close().block(Duration.ofSeconds(10));
            assertThat(blocked).isCompletedExceptionally();
            assertThat(bench.send(insert(parcel, 2, "late"))).isCompletedExceptionally();
            Waits.patiently("the thread to end")
                    .until(() -> Thread.getAllStackTraces().keySet().stream()
                            .noneMatch(thread -> thread.getName().startsWith("feed-" + bench.schema + "-")));
        }
    }

    @OnEachTarget
    void aTransactionThatLosesADeadlockIsTriedAgain(Target target) {
        try (var bench = new Bench(target);
                SqlSession rival = target.session()) {
            Table parcel = bench.simple("parcel");
            String table = bench.schema + ".parcel";
            bench.write(IntStream.rangeClosed(1, 20)
                    .mapToObj(id -> insert(parcel, id, "a"))
                    .toArray(Change[]::new));
            // PostgreSQL ends the session that notices the deadlock, and InnoDB the one that has done less.
            rival.execute(target.pick("SET deadlock_timeout = '1min'", "DO 0"), "BEGIN");
            rival.execute("UPDATE " + table + " SET note = 'rival' WHERE id >= 2");
            CompletableFuture<Void> written = bench.send(insert(parcel, 1, "sink"), insert(parcel, 2, "sink"));
            Waits.patiently("the sink to hold row 1")
                    .until(() -> target.rows("SELECT id FROM " + table + " WHERE id = 1 FOR UPDATE SKIP LOCKED")
                            .isEmpty());
            rival.execute("UPDATE " + table + " SET note = 'rival' WHERE id = 1", "COMMIT");

            Mono.fromFuture(written).block(Bench.LIMIT);
            assertThat(bench.all("parcel")).startsWith("1|sink", "2|sink", "3|rival");
        }
    }

    @Test
    void transactionsAreLargeWhenBehindAndSmallWhenTheTargetIsSlow() {
        try (var bench = new Bench(Target.POSTGRES)) {
            bench.prepare(
                    "CREATE TABLE $.fast (id BIGINT PRIMARY KEY, note TEXT)",
                    "CREATE FUNCTION $.nap() RETURNS BOOLEAN LANGUAGE SQL AS 'SELECT pg_sleep(0.005) IS NOT NULL'",
                    "CREATE TABLE $.slow (id BIGINT PRIMARY KEY, note TEXT, CHECK ($.nap()))");

            assertThat(largestTransaction(bench, "fast", 5_000)).isGreaterThan(100);
            bench.reopen();
            assertThat(largestTransaction(bench, "slow", 400)).isLessThanOrEqualTo(300);
        }
    }

    @Test
    void thePaceFollowsTheTargetsLatency() {
        var now = new AtomicLong();
        var pace = new Pace(new Obstacle(Obstacle.Kind.TARGET, "db:5432"), now::get);
        Consumer<Integer> writeAt = rowsPerSecond -> {
            pace.begin("answered");
            now.addAndGet(pace.rows() * 1_000_000_000L / rowsPerSecond);
            pace.wrote(pace.rows(), 100_000);
        };

        Stream.of(50_000, 50_000, 50_000, 50_000).forEach(writeAt);
        assertThat(pace.rows()).isEqualTo(Pace.MAX_ROWS);
        assertThat(pace.holdup()).isEmpty();

        writeAt.accept(200);
        assertThat(pace.rows()).isEqualTo(200);
        assertThat(pace.holdup().orElseThrow().message()).contains("db:5432", "200 rows a second");

        Stream.of(50_000, 50_000, 50_000).forEach(writeAt);
        assertThat(pace.rows()).isEqualTo(Pace.MAX_ROWS);
        assertThat(pace.holdup()).isEmpty();
    }

    private static int largestTransaction(Bench bench, String name, int rows) {
        Table table = bench.simple(name);
        List<Mono<Void>> writes = IntStream.range(0, rows / 10)
                .mapToObj(batch -> bench.batch(IntStream.range(0, 10)
                        .mapToObj(n -> insert(table, batch * 10 + n, "a"))
                        .toList()))
                .toList()
                .stream()
                .map(bench.sink()::write)
                .toList();
        Mono.when(writes).block(Bench.LIMIT);
        assertThat(bench.all(name)).hasSize(rows);
        return Integer.parseInt(bench.rows("SELECT count(*) FROM $." + name + " GROUP BY xmin::text ORDER BY 1 DESC")
                .get(0));
    }
}
