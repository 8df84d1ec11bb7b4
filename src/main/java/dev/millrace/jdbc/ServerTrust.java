package dev.millrace.jdbc;

import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import javax.net.ssl.X509TrustManager;
import org.mariadb.jdbc.client.tls.HostnameVerifier;

/** Judges a server's certificate as far as the mode asks. It runs in the handshake, before a password is sent. */
record ServerTrust(SslMode mode, String host, Supplier<X509TrustManager> authorities) implements X509TrustManager {

    private static final long NO_CONNECTION_ID = -1;

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        if (mode.verifies()) {
            authorities.get().checkServerTrusted(chain, authType);
        }
        if (mode == SslMode.VERIFY_FULL) {
            try {
                HostnameVerifier.verify(host, chain[0], NO_CONNECTION_ID);
            } catch (SSLException e) {
                throw new CertificateException(e.getMessage(), e);
            }
        }
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        throw new CertificateException("Millrace is only ever the client of a database.");
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return new X509Certificate[0];
    }
}
