package dev.millrace.change;

/** Every transaction before {@code position} has a TSO of at most {@code ts}, and every later one a greater TSO. */
public record Checkpoint(Position position, long ts) {}
