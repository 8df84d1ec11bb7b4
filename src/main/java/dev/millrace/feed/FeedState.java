package dev.millrace.feed;

import java.util.Locale;

/** TiCDC's states. {@link #WARNING} is a running feed that is held up; it is shown but never stored. */
public enum FeedState {
    NORMAL,
    WARNING,
    STOPPED,
    FAILED,
    FINISHED;

    public boolean isRunning() {
        return this == NORMAL || this == WARNING;
    }

    public String text() {
        return name().toLowerCase(Locale.ROOT);
    }
}
