package dev.millrace.source.mysql.position;

/** An immutable place between two transactions of a binlog. Equal places are {@code equals}. */
public sealed interface Cursor permits GtidSet, DomainPositions, FileOffset {

    /** The place after a transaction, or after an event outside any, that ends at this file and offset. */
    Cursor after(Gtid gtid, String file, long offset);

    /** Whether the transaction that a reader finds at {@code read}, an earlier place, lies before this one. */
    boolean covers(Gtid gtid, Cursor read);

    /** Whether this place is strictly the earlier. Places in different spellings or histories have no order. */
    boolean isBefore(Cursor other);

    /** The nearest place, at or before this one, that a server can be asked to send from. */
    default Cursor resumable() {
        return this;
    }

    /** As users see and type it. */
    String text();

    /** As it is stored, on one line. */
    String data();

    /** Reads {@link #data}, or throws {@link IllegalArgumentException}. */
    static Cursor ofData(String data) {
        String rest = data.substring(data.indexOf(' ') + 1);
        return switch (data.split(" ", 2)[0]) {
            case GtidSet.KIND -> GtidSet.parse(rest);
            case DomainPositions.KIND -> DomainPositions.parse(rest);
            case FileOffset.KIND -> FileOffset.ofData(rest);
            default -> throw new IllegalArgumentException("'%s' is no kind of binlog position".formatted(data));
        };
    }
}
