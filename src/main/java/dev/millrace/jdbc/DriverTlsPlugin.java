package dev.millrace.jdbc;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLSession;
import javax.net.ssl.TrustManager;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.HostAddress;
import org.mariadb.jdbc.export.ExceptionFactory;
import org.mariadb.jdbc.plugin.TlsSocketPlugin;

/** Gives MariaDB Connector/J a {@link Tls}, as its own options take a client key only from a key store file. */
public final class DriverTlsPlugin implements TlsSocketPlugin {

    private static final String TYPE = "millrace";

    /** The driver makes its plugins through {@code ServiceLoader}, so the settings travel in its configuration. */
    static Configuration.Builder configure(Tls tls) throws SQLException {
        // Only a parsed configuration has room for options of our own.
        Configuration blank = Configuration.parse("jdbc:mariadb://");
        blank.nonMappedOptions().put(TYPE, tls);
        return blank.toBuilder().tlsSocketType(TYPE);
    }

    @Override
    public String type() {
        return TYPE;
    }

    @Override
    public TrustManager[] getTrustManager(Configuration configuration, ExceptionFactory errors, HostAddress address) {
        return attached(configuration).trustManagers(address.host);
    }

    @Override
    public KeyManager[] getKeyManager(Configuration configuration, ExceptionFactory errors) {
        return attached(configuration).keyManagers();
    }

    /** {@link ServerTrust} has already checked the name, if the mode asks for that. */
    @Override
    public void verify(String host, SSLSession session, long connectionId) {}

    private static Tls attached(Configuration configuration) {
        return (Tls) requireNonNull(configuration.nonMappedOptions().get(TYPE));
    }
}
