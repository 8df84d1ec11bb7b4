package dev.millrace.change;

import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The one failure type. A connector says what went wrong, what mends it, and whether waiting can; only the supervisor
 * decides to retry or stop. The message and the remedy are shown to users, so they hold no secret.
 */
public final class FeedException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private final ErrorCode code;
    private final String remedy;
    private final transient @Nullable Obstacle obstacle;
    private final transient @Nullable Culprit culprit;
    private final Duration age;

    private FeedException(
            ErrorCode code,
            @Nullable String message,
            String remedy,
            @Nullable Obstacle obstacle,
            @Nullable Culprit culprit,
            @Nullable Throwable cause,
            Duration age) {
        super(message, cause);
        this.code = code;
        this.remedy = remedy;
        this.obstacle = obstacle;
        this.culprit = culprit;
        this.age = age;
    }

    /** A fault that retrying cannot mend. */
    public static FeedException fatal(ErrorCode code, String message, String remedy) {
        return new FeedException(code, message, remedy, null, null, null, Duration.ZERO);
    }

    /** A transient fault: the feed retries until {@code obstacle} is out of the way. */
    public static FeedException retriable(ErrorCode code, Obstacle obstacle, String message, String remedy) {
        return new FeedException(code, message, remedy, obstacle, null, null, Duration.ZERO);
    }

    /** The error itself if a connector has classified it. Anything unknown is fatal. */
    public static FeedException of(Throwable error) {
        if (error instanceof FeedException classified) {
            return classified;
        }
        return fatal(
                        ErrorCode.INTERNAL,
                        "Unexpected " + error,
                        "Read the stack trace in the node's log, and resume the feed once its cause is gone.")
                .causedBy(error);
    }

    public FeedException at(Culprit place) {
        return new FeedException(code, getMessage(), remedy, obstacle, place, getCause(), age);
    }

    public FeedException causedBy(Throwable cause) {
        return new FeedException(code, getMessage(), remedy, obstacle, culprit, cause, age);
    }

    public ErrorCode code() {
        return code;
    }

    public String message() {
        return String.valueOf(getMessage());
    }

    public String remedy() {
        return remedy;
    }

    public boolean isRetriable() {
        return obstacle != null;
    }

    public Optional<Obstacle> obstacle() {
        return Optional.ofNullable(obstacle);
    }

    public Optional<Culprit> culprit() {
        return Optional.ofNullable(culprit);
    }

    /** For a holdup that was found late: it is taken to have stood for this long already. */
    public FeedException standingFor(Duration time) {
        return new FeedException(code, getMessage(), remedy, obstacle, culprit, getCause(), time);
    }

    public Duration age() {
        return age;
    }
}
