package dev.millrace.source.mysql.wire;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * One binlog event, undecoded.
 *
 * @param seconds the header's time, since the epoch
 * @param body what follows the header, without the checksum
 */
@SuppressWarnings("ArrayRecordComponent") // Events are never compared, and a copy of each would halve the speed.
public record Event(int type, long seconds, long serverId, int flags, byte[] body, Defect defect) {

    private static final int ARTIFICIAL = 0x20;
    private static final int IGNORABLE = 0x80;

    /** Why the body cannot be used. */
    public enum Defect {
        NONE,
        WRONG_CHECKSUM,
        /** It would not fit on the heap, so only its first bytes were kept. */
        TOO_LARGE,
        /** A compressed transaction that cannot be inflated. */
        MALFORMED
    }

    /** Whether the server made it up for this reader, so that it is in no file. */
    public boolean isArtificial() {
        return (flags & ARTIFICIAL) != 0;
    }

    /** Whether a reader that does not know its type may pass over it. */
    public boolean isIgnorable() {
        return (flags & IGNORABLE) != 0;
    }

    public ByteBuffer fields() {
        return ByteBuffer.wrap(body).order(ByteOrder.LITTLE_ENDIAN);
    }

    Event with(Defect found) {
        return new Event(type, seconds, serverId, flags, body, found);
    }
}
