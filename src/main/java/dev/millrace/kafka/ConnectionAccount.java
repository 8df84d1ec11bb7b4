package dev.millrace.kafka;

import dev.millrace.change.FeedException;
import java.util.Optional;
import java.util.Set;

/** What one client has reserved of its cluster's connection cap. */
public interface ConnectionAccount {

    /** Reserves for a client that talks to this many partition leaders, or says why there is no room. */
    Optional<FeedException> tryReserve(int leaders);

    /**
     * Sets the reservation even if that passes the cap, since Kafka moves leaders without asking.
     *
     * @param inUse the ids of the brokers written to within the idle time
     */
    void settle(int leaders, Set<Integer> inUse);
}
