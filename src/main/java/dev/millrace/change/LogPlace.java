package dev.millrace.change;

import org.jspecify.annotations.Nullable;

/** Where a transaction stands in its server's binlog, for the formats that tell. Nothing is read again from it. */
public interface LogPlace {

    /** Of the server on which the transaction began. */
    long serverId();

    /** Built on demand. Null where GTIDs are off. */
    @Nullable
    String gtid();

    String file();

    /** Of the transaction's first event. */
    long offset();
}
