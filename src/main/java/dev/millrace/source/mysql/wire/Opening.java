package dev.millrace.source.mysql.wire;

import static java.util.Objects.requireNonNullElse;

import com.github.shyiko.mysql.binlog.event.GtidTaggedEventData;
import com.github.shyiko.mysql.binlog.event.MySqlGtid;
import com.github.shyiko.mysql.binlog.event.deserialization.GtidTaggedEventDataDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import dev.millrace.source.mysql.position.Gtid;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.UUID;

/**
 * What the GTID event at the head of a transaction says.
 *
 * @param begun whether it stands for BEGIN as well. Without a BEGIN, one statement is the whole transaction
 * @param tentative whether it is the start or the rollback of MariaDB's two-phase ALTER, which change nothing
 */
public record Opening(Gtid gtid, long logTimeMillis, boolean begun, boolean tentative) {

    private static final int MYSQL_COMMIT_TIME_AT = 42;
    private static final int MYSQL_COMMIT_TIME_BYTES = 7;
    private static final long MYSQL_COMMIT_TIME_MASK = (1L << 55) - 1;

    private static final int STANDALONE = 0x01;
    private static final int GROUP_COMMIT = 0x02;
    private static final int XA = 0x40 | 0x80;
    private static final int START_OR_ROLLBACK_ALTER = 0x02 | 0x08;

    /** Reads an event whose type {@linkplain EventType#opensTransaction opens a transaction}. */
    public static Opening of(Event event) {
        return switch (event.type()) {
            case EventType.MARIADB_GTID -> mariaDb(event);
            case EventType.TAGGED_GTID -> tagged(event);
            default -> mysql(event);
        };
    }

    private static Opening mysql(Event event) {
        ByteBuffer fields = event.fields();
        Gtid gtid = event.type() == EventType.ANONYMOUS_GTID
                ? Gtid.NONE
                : new Gtid.Mysql(
                        new UUID(Long.reverseBytes(fields.getLong(1)), Long.reverseBytes(fields.getLong(9))),
                        "",
                        fields.getLong(17));
        // Files from before an upgrade to 8.0 have only the header's second.
        long micros = fields.limit() < MYSQL_COMMIT_TIME_AT + MYSQL_COMMIT_TIME_BYTES
                ? event.seconds() * 1_000_000
                : (fields.getLong(MYSQL_COMMIT_TIME_AT - 1) >>> Byte.SIZE) & MYSQL_COMMIT_TIME_MASK;
        return new Opening(gtid, micros / 1000, false, false);
    }

    private static Opening tagged(Event event) {
        GtidTaggedEventData data;
        try {
            data = new GtidTaggedEventDataDeserializer().deserialize(new ByteArrayInputStream(event.body()));
        } catch (IOException e) {
            throw new IllegalArgumentException("A tagged GTID is malformed", e);
        }
        MySqlGtid id = data.getMySqlGtid();
        var gtid = new Gtid.Mysql(id.getServerId(), requireNonNullElse(id.getTag(), ""), id.getTransactionId());
        return new Opening(gtid, data.getImmediateCommitTimestamp() / 1000, false, false);
    }

    private static Opening mariaDb(Event event) {
        ByteBuffer fields = event.fields();
        long sequence = fields.getLong();
        var gtid = new Gtid.Mariadb(Integer.toUnsignedLong(fields.getInt()), event.serverId(), sequence);
        int flags = fields.get();
        int extraFlagsAt = fields.position() + ((flags & GROUP_COMMIT) == 0 ? 0 : Long.BYTES);
        boolean tentative = (flags & XA) == 0
                && extraFlagsAt < fields.limit()
                && (fields.get(extraFlagsAt) & START_OR_ROLLBACK_ALTER) != 0;
        return new Opening(gtid, event.seconds() * 1000, (flags & STANDALONE) == 0, tentative);
    }
}
