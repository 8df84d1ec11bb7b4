package dev.millrace.kafka.security;

import dev.millrace.change.FeedException;
import java.io.IOException;
import java.net.PasswordAuthentication;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import javax.security.auth.callback.UnsupportedCallbackException;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.scram.ScramExtensionsCallback;
import org.jspecify.annotations.Nullable;

/** Gives each new connection the present user and password, so a long-lived client follows a rotated secret. */
public final class PasswordCallbacks implements AuthenticateCallbackHandler {

    static final String SOURCE = "millrace.password-source";

    interface Source {
        PasswordAuthentication read();
    }

    private @Nullable Source source;

    @Override
    public void configure(Map<String, ?> properties, String mechanism, List<AppConfigurationEntry> jaas) {
        source = (Source) properties.get(SOURCE);
    }

    @Override
    public void handle(Callback[] callbacks) throws IOException, UnsupportedCallbackException {
        PasswordAuthentication credentials;
        try {
            credentials = Objects.requireNonNull(source).read();
        } catch (FeedException e) {
            throw new IOException(e.message(), e);
        }
        for (Callback callback : callbacks) {
            if (callback instanceof NameCallback name) {
                name.setName(credentials.getUserName());
            } else if (callback instanceof PasswordCallback password) {
                password.setPassword(credentials.getPassword());
            } else if (!(callback instanceof ScramExtensionsCallback)) {
                throw new UnsupportedCallbackException(callback);
            }
        }
    }

    @Override
    public void close() {}
}
