package dev.millrace.change;

/** Identifies one row or log event across replays, so that an operator can have exactly that one skipped. */
public record Mark(long commitTs, long ordinal) {}
