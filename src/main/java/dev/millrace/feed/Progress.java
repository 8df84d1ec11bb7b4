package dev.millrace.feed;

import dev.millrace.change.Checkpoint;

/** A feed's checkpoint, with what its sink has acknowledged and its operator has skipped up to there. */
public record Progress(Checkpoint checkpoint, long rows, long bytes, long skipped) {

    Progress movedTo(Checkpoint other) {
        return new Progress(other, rows, bytes, skipped);
    }
}
