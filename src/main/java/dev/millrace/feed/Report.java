package dev.millrace.feed;

import dev.millrace.change.Checkpoint;
import dev.millrace.change.TableName;
import dev.millrace.config.InvalidInputException;
import dev.millrace.config.Problem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the checks before a feed's start found.
 *
 * @param problems every failed precondition; the feed may start only if there is none
 * @param start where the feed would start; null only beside a problem
 */
public record Report(
        List<Problem> problems,
        List<String> warnings,
        List<Planned> tables,
        @Nullable Checkpoint start) {

    Checkpoint startOrRefuse() {
        if (start == null || !problems.isEmpty()) {
            throw new InvalidInputException(problems);
        }
        return start;
    }

    /**
     * A selected table.
     *
     * @param eligible whether it has a primary key or a NOT NULL unique key
     * @param destination where its rows would go; null if nowhere
     */
    public record Planned(
            TableName name, boolean eligible, @Nullable String destination) {}
}
