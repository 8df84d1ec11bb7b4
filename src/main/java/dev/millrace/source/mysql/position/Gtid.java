package dev.millrace.source.mysql.position;

import java.util.UUID;

/** What the log calls a transaction. */
public sealed interface Gtid {

    /** For a transaction logged with GTIDs off, and for an event outside any transaction. */
    Gtid NONE = new None();

    /** {@code tag} is empty where there is none. */
    record Mysql(UUID server, String tag, long number) implements Gtid {}

    /** {@code sequence} is unsigned. */
    record Mariadb(long domain, long server, long sequence) implements Gtid {

        @Override
        public String toString() {
            return domain + "-" + server + "-" + Long.toUnsignedString(sequence);
        }
    }

    /** See {@link #NONE}. */
    record None() implements Gtid {}
}
