package dev.millrace.kafka.security;

import dev.millrace.config.Parameters;
import dev.millrace.config.Secrets;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.common.security.auth.SecurityProtocol;
import org.jspecify.annotations.Nullable;

/** How to encrypt and log in to a cluster. Feeds with equal values may share a client. */
public final class KafkaSecurity {

    public static final KafkaSecurity NONE = new KafkaSecurity(null, null);

    private final @Nullable Tls tls;
    private final @Nullable Login login;

    private KafkaSecurity(@Nullable Tls tls, @Nullable Login login) {
        this.tls = tls;
        this.login = login;
    }

    /** Asks for every TLS and SASL parameter, and leaves the problems for {@link Parameters#finish}. Reads no file. */
    public static KafkaSecurity read(Parameters parameters) {
        Login login = LoginParameters.read(parameters);
        Tls tls = Tls.read(parameters, login instanceof MskIamLogin);
        if (tls == null && login != null && login.exposesSecret()) {
            parameters.warn("Without TLS this SASL mechanism sends its password or token in the clear. "
                    + "Set enable-tls=true if the brokers offer it.");
        }
        return new KafkaSecurity(tls, login);
    }

    /**
     * The properties for one new client, which reads the secret files again whenever it connects. They are read here
     * too, and an OAuth token is fetched, so this blocks.
     *
     * @throws dev.millrace.change.FeedException if a file or the token cannot be had
     */
    public Map<String, Object> clientProperties(Secrets secrets) {
        var properties = new HashMap<String, Object>();
        properties.put(CommonClientConfigs.SECURITY_PROTOCOL_CONFIG, protocol().name);
        if (tls != null) {
            properties.putAll(tls.clientProperties(secrets));
        }
        if (login != null) {
            properties.putAll(login.clientProperties(secrets));
        }
        return properties;
    }

    private SecurityProtocol protocol() {
        if (login == null) {
            return tls == null ? SecurityProtocol.PLAINTEXT : SecurityProtocol.SSL;
        }
        return tls == null ? SecurityProtocol.SASL_PLAINTEXT : SecurityProtocol.SASL_SSL;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof KafkaSecurity that
                && Objects.equals(tls, that.tls)
                && Objects.equals(login, that.login);
    }

    @Override
    public int hashCode() {
        return Objects.hash(tls, login);
    }

    /** Holds no secret. */
    @Override
    public String toString() {
        return protocol() + (login == null ? "" : " " + login);
    }
}
