package dev.millrace.change;

/** An immutable place in a source's log. Sources make one per transaction, so both texts are built on demand. */
public interface Position {

    /** The spelling that users see and type, such as {@code gtid:<set>}. */
    String text();

    /** All that the source needs to go on from here, with a format version. Only the source reads it. */
    String data();

    static Position of(String text, String data) {
        return new Stored(text, data);
    }

    /** A position as it comes back from the store. */
    record Stored(String text, String data) implements Position {}
}
