package dev.millrace.source.mysql;

import dev.millrace.support.Identity;
import dev.millrace.support.mysql.Flavour;
import dev.millrace.support.mysql.MySqlServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * One server of each flavour for the tests that purge its log or change its settings, which they then put back. Both
 * offer TLS, and MariaDB keeps its names in lower case.
 */
final class PrivateServers {

    /** It has signed the servers' certificate, which names their address. */
    static final Identity AUTHORITY = Identity.authority("source-test-ca");

    private static final Map<Flavour, MySqlServer> SERVERS = new EnumMap<>(Flavour.class);

    private PrivateServers() {}

    static synchronized MySqlServer of(Flavour flavour) {
        return SERVERS.computeIfAbsent(flavour, PrivateServers::start);
    }

    private static MySqlServer start(Flavour flavour) {
        Identity own = AUTHORITY.issue(MySqlServer.HOST);
        var options = new ArrayList<>(List.of(
                "--ssl-ca=" + save(AUTHORITY.certificatePem()),
                "--ssl-cert=" + save(own.certificatePem()),
                "--ssl-key=" + save(own.pkcs8Pem())));
        if (flavour == Flavour.MARIADB) {
            options.addAll(List.of("--ssl", "--lower-case-table-names=1"));
        }
        return flavour.start(options.toArray(String[]::new));
    }

    private static Path save(String pem) {
        try {
            Path file = Files.writeString(Files.createTempFile("millrace-source", ".pem"), pem);
            file.toFile().deleteOnExit();
            return file;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
