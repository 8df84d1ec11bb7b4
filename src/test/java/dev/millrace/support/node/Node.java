package dev.millrace.support.node;

/** A whole Millrace on a free loopback port, with a temporary data directory that closing it removes. */
public interface Node extends AutoCloseable {

    Api api();

    @Override
    void close();
}
