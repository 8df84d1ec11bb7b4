package dev.millrace.change;

/** What a transaction's changes share: its TSO, and the position from which it is read again. */
public record Commit(long ts, Position start) {}
