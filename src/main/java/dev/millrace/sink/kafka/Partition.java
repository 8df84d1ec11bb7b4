package dev.millrace.sink.kafka;

import org.jspecify.annotations.Nullable;

/** What is in flight to one partition: any number of changes, and at most one watermark. */
final class Partition {

    private final Destination destination;
    private final int index;
    private int changes;
    private @Nullable Outgoing watermark;
    private long watermarkInFlight;
    private long watermarkDelivered;
    private boolean used;
    private long movedAt;

    Partition(Destination destination, int index) {
        this.destination = destination;
        this.index = index;
    }

    Destination destination() {
        return destination;
    }

    int index() {
        return index;
    }

    boolean hasChanges() {
        return changes > 0;
    }

    @Nullable
    Outgoing watermark() {
        return watermark;
    }

    boolean isBusy() {
        return changes > 0 || watermark != null;
    }

    /** When it last became busy or had something acknowledged. */
    long movedAt() {
        return movedAt;
    }

    void moved(long now) {
        used = true;
        movedAt = now;
    }

    boolean wasUsedAfter(long time) {
        return isBusy() || (used && movedAt - time > 0);
    }

    long watermarkDelivered() {
        return watermarkDelivered;
    }

    void changeSent() {
        changes++;
    }

    void changeAcknowledged() {
        changes--;
    }

    void watermarkSent(Outgoing record, long ts) {
        watermark = record;
        watermarkInFlight = ts;
    }

    void watermarkSettled(boolean delivered) {
        watermark = null;
        if (delivered) {
            watermarkDelivered = watermarkInFlight;
        }
    }
}
