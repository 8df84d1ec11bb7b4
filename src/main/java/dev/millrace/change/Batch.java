package dev.millrace.change;

import java.util.List;

/**
 * Changes in commit order. A batch may be empty, and may end inside a transaction.
 *
 * @param bytes what it holds of the feed's budget, from the read until the sink acknowledges it
 * @param end the checkpoint that is safe once this batch and all before it are acknowledged
 */
public record Batch(List<Change> changes, long bytes, Checkpoint end) {

    public Batch withChanges(List<Change> others) {
        return new Batch(others, bytes, end);
    }
}
