package dev.millrace.e2e;

import java.time.Duration;
import org.assertj.core.api.SoftAssertions;

/** Prints a soak's figures as lines that begin with FIGURE. Closing it fails the soak if any passed its limit. */
final class Figures implements AutoCloseable {

    /** Given with {@code -Dscale=0.05}, for example, to try the soaks at that share of their size. */
    private static final double SCALE = Double.parseDouble(System.getProperty("scale", "1"));

    private final SoftAssertions limits = new SoftAssertions();

    static int scaled(int fullSize) {
        return (int) Math.ceil(fullSize * SCALE);
    }

    static Duration scaledSeconds(int fullLength) {
        return Duration.ofSeconds(scaled(fullLength));
    }

    void show(String name, Object value) {
        Object shown = value instanceof Duration time ? "%.3f s".formatted(time.toNanos() / 1e9) : value;
        System.out.println("FIGURE " + name + ": " + shown + (SCALE == 1 ? "" : " (at scale " + SCALE + ")"));
    }

    void under(Duration limit, String name, Duration value) {
        show(name, value);
        limits.assertThat(value).as(name).isLessThan(limit);
    }

    @Override
    public void close() {
        limits.assertAll();
    }
}
