package dev.millrace.config;

/**
 * A server named in a URI.
 *
 * @param name a host name or address; an IPv6 address keeps its brackets
 * @param port 0 where the URI gives none
 */
public record Host(String name, int port) {

    public Host orPort(int defaultPort) {
        return port == 0 ? new Host(name, defaultPort) : this;
    }

    @Override
    public String toString() {
        return port == 0 ? name : name + ":" + port;
    }
}
