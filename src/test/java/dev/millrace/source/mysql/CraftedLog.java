package dev.millrace.source.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.Zstd;
import dev.millrace.source.mysql.wire.EventType;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.UnaryOperator;
import java.util.zip.CRC32;

/** A dump as MySQL sends it with GTIDs off, for logs that no server can be made to write in a test. */
final class CraftedLog {

    static final int IGNORABLE = 0x80;

    private static final int ARTIFICIAL = 0x20;
    private static final int HEADER = 19;
    private static final int SECONDS = 1_700_000_000;

    private final ByteArrayOutputStream packets = new ByteArrayOutputStream();
    private long offset;
    private boolean withOffsets = true;

    /** Opens a file at this offset. */
    CraftedLog file(String name, long start) {
        byte[] text = name.getBytes(UTF_8);
        send(
                EventType.ROTATE,
                ARTIFICIAL,
                0,
                buffer(8 + text.length).putLong(start).put(text).array());
        byte[] checksumAlgorithm = {1};
        send(EventType.FORMAT_DESCRIPTION, 0, 0, checksumAlgorithm);
        offset = start;
        return this;
    }

    long offset() {
        return offset;
    }

    /** Stands for this many bytes of the file, less than 2 GB, that are not sent. */
    CraftedLog gap(long bytes) {
        offset += bytes;
        return this;
    }

    /** MariaDB writes 0 for the offsets inside a transaction. */
    CraftedLog withOffsets(boolean written) {
        withOffsets = written;
        return this;
    }

    CraftedLog gtid() {
        return event(EventType.ANONYMOUS_GTID, 0, new byte[25]);
    }

    CraftedLog query(String sql) {
        return event(EventType.QUERY, 0, queryBody(sql));
    }

    CraftedLog commit() {
        return event(EventType.XID, 0, new byte[8]);
    }

    /** A whole transaction, which a feed of the schema {@code s} shows as {@code TRUNCATE_TABLE <table>}. */
    CraftedLog truncate(String table) {
        return gtid().query("TRUNCATE s." + table);
    }

    /** A transaction like {@link #truncate}, whose compressed bytes pass through {@code damage}. */
    CraftedLog compressed(String table, UnaryOperator<byte[]> damage) {
        var events = new ByteArrayOutputStream();
        events.writeBytes(frame(EventType.QUERY, 0, 0, queryBody("BEGIN"), 0));
        events.writeBytes(frame(EventType.QUERY, 0, 0, queryBody("TRUNCATE s." + table), 0));
        events.writeBytes(frame(EventType.XID, 0, 0, new byte[8], 0));
        byte[] payload = damage.apply(Zstd.compress(events.toByteArray()));
        byte[] zstdAndEndOfFields = {2, 1, 0, 0};
        return gtid().event(
                        EventType.TRANSACTION_PAYLOAD,
                        0,
                        buffer(4 + payload.length)
                                .put(zstdAndEndOfFields)
                                .put(payload)
                                .array());
    }

    CraftedLog event(int type, int flags, byte[] body) {
        offset += HEADER + body.length + 4;
        send(type, flags, withOffsets ? (int) offset : 0, body);
        return this;
    }

    CraftedLog spoilLastChecksum() {
        byte[] bytes = packets.toByteArray();
        bytes[bytes.length - 1] ^= 1;
        packets.reset();
        packets.writeBytes(bytes);
        return this;
    }

    InputStream dump() {
        byte[] end = {1, 0, 0, 0, (byte) 0xFE};
        return new ByteArrayInputStream(buffer(packets.size() + end.length)
                .put(packets.toByteArray())
                .put(end)
                .array());
    }

    private void send(int type, int flags, int endOffset, byte[] body) {
        byte[] event = frame(type, flags, endOffset, body, 4);
        var crc = new CRC32();
        crc.update(event);
        packets.writeBytes(buffer(5 + event.length + 4)
                .putInt(1 + event.length + 4)
                .put((byte) 0)
                .put(event)
                .putInt((int) crc.getValue())
                .array());
    }

    private static byte[] frame(int type, int flags, int endOffset, byte[] body, int checksumBytes) {
        int size = HEADER + body.length + checksumBytes;
        return buffer(HEADER + body.length)
                .putInt(SECONDS)
                .put((byte) type)
                .putInt(1)
                .putInt(size)
                .putInt(endOffset)
                .putShort((short) flags)
                .put(body)
                .array();
    }

    private static byte[] queryBody(String sql) {
        byte[] text = sql.getBytes(UTF_8);
        return buffer(14 + text.length).position(14).put(text).array();
    }

    private static ByteBuffer buffer(int size) {
        return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
    }
}
