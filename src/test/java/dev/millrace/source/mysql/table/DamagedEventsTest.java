package dev.millrace.source.mysql.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.millrace.change.FeedException;
import dev.millrace.change.Operation;
import dev.millrace.change.RowBuilder;
import dev.millrace.support.mysql.Flavour;
import dev.millrace.support.mysql.OnEachFlavour;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Whatever the bytes, decoding gives rows or a {@code FeedException}, and allocates little. */
class DamagedEventsTest {

    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final long MAX_ALLOCATION = 16 << 20;
    private static final RowHandler IGNORE = (operation, before, after) -> {};

    private final Random random = new Random(RandomTables.SEED);

    @OnEachFlavour
    void rowsEventsOfEveryType(Flavour flavour) {
        try (var capture = new Capture(flavour.shared())) {
            new RandomTables(capture.session, flavour).write(1);
            List<Capture.Event> events = capture.events();
            TableDecoder decoder = capture.decoders.map(events.get(0).body()).decoder();
            Capture.Event update = events.stream()
                    .filter(event -> RowsEvents.operation(event.type()) == Operation.UPDATE)
                    .findFirst()
                    .orElseThrow();
            damage(decoder, update);
        }
    }

    @Test
    void partialJsonUpdates() {
        try (var capture =
                new Capture(OnEachFlavour.SkipUnavailable.assume(Flavour.MYSQL).shared())) {
            List<Capture.Event> events = capture.execute(
                            "CREATE TABLE t (j JSON)",
                            "INSERT INTO t VALUES (JSON_OBJECT('a b', JSON_ARRAY(1.5, 1e3, NOW(), x'00', 'x'), 'p', REPEAT('p', 99)))",
                            "SET binlog_row_value_options = PARTIAL_JSON",
                            "UPDATE t SET j = JSON_REMOVE(JSON_SET(j, '$.\"a b\"[9]', 1, '$.c', 2), '$.\"a b\"[1]')")
                    .events();
            assertThat(events.get(3).type()).isEqualTo(RowsEvents.PARTIAL_UPDATE);
            damage(capture.decoders.map(events.get(2).body()).decoder(), events.get(3));
        }
    }

    @OnEachFlavour
    void tableMaps(Flavour flavour) {
        try (var capture = new Capture(flavour.shared())) {
            List<Capture.Event> events = capture.execute("""
                    CREATE TABLE t (a INT PRIMARY KEY, b DECIMAL(9,2), c CHAR(3), d ENUM('x'), e BIT(3), f TIME(2),
                      g BLOB, h SET('y'))""", "INSERT INTO t VALUES (1, 1, 1, 1, 1, 1, 1, 1)")
                    .events();
            byte[] map = events.get(0).body();
            int failures = 0;
            for (int attempt = 0; attempt < 2 * map.length; attempt++) {
                byte[] damaged = attempt < map.length ? Arrays.copyOf(map, attempt) : scrambled(map);
                failures += fails(() ->
                                capture.decode(List.of(new Capture.Event(Capture.TABLE_MAP, damaged), events.get(1))))
                        ? 1
                        : 0;
            }
            assertThat(failures).isGreaterThan(map.length / 2);
        }
    }

    @Test
    void aCompressedLengthOfAGigabyte() {
        byte[] threeBytesClaimingMore = HexFormat.of().parseHex("843fffffff" + "789c4b4c4a0600024d0127");
        assertThat(fails(() -> MariaDbCompression.inflate(threeBytesClaimingMore, 0)))
                .isTrue();
        assertThat(MariaDbCompression.inflate(HexFormat.of().parseHex("8103" + "789c4b4c4a0600024d0127"), 0))
                .asString()
                .isEqualTo("abc");
    }

    @Test
    void aJsonDocumentWhoseArraysShareTheirElements() {
        // Each of 26 arrays holds the next one twice, which would print 2^26 values.
        int levels = 26;
        ByteBuffer document = ByteBuffer.allocate(1 + 10 * levels + 4)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put((byte) 2);
        for (int level = 0; level < levels; level++) {
            short size = (short) document.remaining();
            document.putShort((short) 2).putShort(size);
            document.put((byte) 2).putShort((short) 10).put((byte) 2).putShort((short) 10);
        }
        document.putShort((short) 0).putShort((short) 4);
        assertThatThrownBy(() -> BinaryJson.print(new Cursor(document.array()), new RowBuilder()))
                .hasMessageContaining("more than its size allows");
    }

    private void damage(TableDecoder decoder, Capture.Event oneRow) {
        byte[] body = oneRow.body();
        int unnoticed = 0;
        for (int length = 0; length < body.length; length += 1 + length / 500) {
            byte[] cut = Arrays.copyOf(body, length);
            unnoticed += fails(() -> decoder.decode(oneRow.type(), cut, IGNORE)) ? 0 : 1;
        }
        assertThat(unnoticed)
                .as("cuts that leave a sound event: only the one before its row")
                .isOne();
        for (int attempt = 0; attempt < 3000; attempt++) {
            byte[] scrambled = scrambled(body);
            fails(() -> decoder.decode(oneRow.type(), scrambled, IGNORE));
        }
        assertThat(fails(() -> decoder.decode(oneRow.type(), body, IGNORE))).isFalse();
    }

    private byte[] scrambled(byte[] body) {
        byte[] copy = body.clone();
        for (int count = random.nextInt(1, 4); count > 0; count--) {
            copy[random.nextInt(copy.length)] =
                    (byte) (random.nextBoolean() ? random.nextInt(-4, 4) : random.nextInt());
        }
        return copy;
    }

    // Any other exception fails the test.
    private static boolean fails(Runnable decoding) {
        long before = THREADS.getCurrentThreadAllocatedBytes();
        boolean failed = false;
        try {
            decoding.run();
        } catch (FeedException e) {
            assertThat(e.isRetriable()).isFalse();
            failed = true;
        }
        assertThat(THREADS.getCurrentThreadAllocatedBytes() - before).isLessThan(MAX_ALLOCATION);
        return failed;
    }
}
