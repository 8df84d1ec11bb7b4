package dev.millrace.jdbc;

import dev.millrace.config.Host;

/** All that one attempt to connect needs, with its secrets resolved. */
public record Login(Host host, String user, String password, SslMode sslMode, Tls tls) {

    /** Only the host, since the user's name may be a secret too. */
    @Override
    public String toString() {
        return host.toString();
    }
}
