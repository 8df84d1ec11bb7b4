package dev.millrace.jdbc;

import java.util.Locale;

/** How far a connection to a database insists on TLS. */
public enum SslMode {
    DISABLED,
    /** TLS if the server offers it, with any certificate. */
    PREFERRED,
    /** TLS, with any certificate. */
    REQUIRED,
    VERIFY_CA,
    /** The certificate must also name the host. */
    VERIFY_FULL;

    boolean verifies() {
        return this == VERIFY_CA || this == VERIFY_FULL;
    }

    /** As it is written in a URI. */
    public String text() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
