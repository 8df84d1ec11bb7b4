package dev.millrace.source.mysql.position;

import java.util.Arrays;
import java.util.StringJoiner;

/** An immutable set of transaction numbers, as ranges that neither overlap nor touch. */
final class Intervals {

    // First and last number of each range, in rising order.
    private final long[] bounds;

    private Intervals(long... bounds) {
        this.bounds = bounds;
    }

    static Intervals of(long first, long last) {
        return new Intervals(first, last);
    }

    Intervals union(Intervals other) {
        long[] merged = new long[bounds.length + other.bounds.length];
        int size = 0;
        int ours = 0;
        int theirs = 0;
        while (ours < bounds.length || theirs < other.bounds.length) {
            boolean oursFirst =
                    theirs == other.bounds.length || (ours < bounds.length && bounds[ours] < other.bounds[theirs]);
            long first = oursFirst ? bounds[ours++] : other.bounds[theirs++];
            long last = oursFirst ? bounds[ours++] : other.bounds[theirs++];
            if (size > 0 && first - 1 <= merged[size - 1]) {
                merged[size - 1] = Math.max(merged[size - 1], last);
            } else {
                merged[size++] = first;
                merged[size++] = last;
            }
        }
        return new Intervals(Arrays.copyOf(merged, size));
    }

    boolean contains(long number) {
        int found = Arrays.binarySearch(bounds, number);
        return found >= 0 || (-found - 1) % 2 == 1;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Intervals intervals && Arrays.equals(bounds, intervals.bounds);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bounds);
    }

    @Override
    public String toString() {
        var text = new StringJoiner(":");
        for (int i = 0; i < bounds.length; i += 2) {
            text.add(bounds[i] == bounds[i + 1] ? Long.toString(bounds[i]) : bounds[i] + "-" + bounds[i + 1]);
        }
        return text.toString();
    }
}
