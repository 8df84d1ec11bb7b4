package dev.millrace.change;

/** TiDB's timestamp: epoch milliseconds shifted left by 18 bits, plus a counter. */
public final class Tso {

    private static final int COUNTER_BITS = 18;

    private Tso() {}

    public static long ofMillis(long epochMillis) {
        return epochMillis << COUNTER_BITS;
    }

    public static long millis(long tso) {
        return tso >>> COUNTER_BITS;
    }
}
