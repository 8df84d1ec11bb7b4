package dev.millrace.change;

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

    private FeedException(
            ErrorCode code,
            @Nullable String message,
            String remedy,
            @Nullable Obstacle obstacle,
            @Nullable Culprit culprit,
            @Nullable Throwable cause) {
        super(message, cause);
        this.code = code;
        this.remedy = remedy;
        this.obstacle = obstacle;
        this.culprit = culprit;
    }

    /** A fault that retrying cannot mend. */
    public static FeedException fatal(ErrorCode code, String message, String remedy) {
        return new FeedException(code, message, remedy, null, null, null);
    }

    /** A transient fault: the feed retries until {@code obstacle} is out of the way. */
    public static FeedException retriable(ErrorCode code, Obstacle obstacle, String message, String remedy) {
        return new FeedException(code, message, remedy, obstacle, null, null);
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
        return new FeedException(code, getMessage(), remedy, obstacle, place, getCause());
    }

    public FeedException causedBy(Throwable cause) {
        return new FeedException(code, getMessage(), remedy, obstacle, culprit, cause);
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
}
