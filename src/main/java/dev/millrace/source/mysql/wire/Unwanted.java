package dev.millrace.source.mysql.wire;

/** Tells from a large event's first eight bytes that the rest of it need not be kept. */
@FunctionalInterface
public interface Unwanted {

    Unwanted NONE = (type, head) -> false;

    boolean test(int type, byte[] head);
}
