package dev.millrace.source.mysql.transaction;

import dev.millrace.source.mysql.table.TableMap;
import dev.millrace.source.mysql.wire.Event.Defect;
import org.jspecify.annotations.Nullable;

/**
 * An event that waits for its transaction to commit.
 *
 * @param index its number among the transaction's events, staged or not, so that no filter changes it
 * @param table for rows, the table map that came before them
 */
@SuppressWarnings("ArrayRecordComponent") // It shares the event's bytes, and is never compared.
record Staged(int index, int type, Defect defect, @Nullable TableMap table, byte[] body) {

    private static final int OVERHEAD = 64;

    long weight() {
        return OVERHEAD + (long) body.length;
    }
}
