package dev.millrace.source.mysql.wire;

/** Is told of each read from a binlog's socket, on the reading thread. */
public interface ReadListener {

    ReadListener NONE = new ReadListener() {};

    /** {@code mayWait} says that nothing has arrived yet. */
    default void beforeRead(boolean mayWait) {}

    default void received() {}
}
