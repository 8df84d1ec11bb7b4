package dev.millrace.kafka.security;

import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import dev.millrace.config.Secrets;
import java.net.PasswordAuthentication;
import java.util.Map;
import org.apache.kafka.common.config.SaslConfigs;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.apache.kafka.common.security.scram.ScramLoginModule;

/** PLAIN or SCRAM. The user and the password may hold references to secrets. */
record PasswordLogin(String mechanism, String user, String password) implements Login {

    @Override
    public Map<String, Object> clientProperties(Secrets secrets) {
        PasswordCallbacks.Source source = () -> resolve(secrets);
        // Once now, where a missing file can still be reported with its remedy.
        source.read();
        return Map.of(
                SaslConfigs.SASL_MECHANISM,
                mechanism,
                SaslConfigs.SASL_JAAS_CONFIG,
                Login.jaas(isPlain() ? PlainLoginModule.class : ScramLoginModule.class),
                SaslConfigs.SASL_CLIENT_CALLBACK_HANDLER_CLASS,
                PasswordCallbacks.class,
                PasswordCallbacks.SOURCE,
                source);
    }

    @Override
    public boolean exposesSecret() {
        return isPlain();
    }

    @Override
    public String toString() {
        return mechanism + " as " + user;
    }

    private boolean isPlain() {
        return mechanism.equals("PLAIN");
    }

    private PasswordAuthentication resolve(Secrets secrets) {
        String name = secrets.resolve(user);
        String secret = secrets.resolve(password);
        if (name.isEmpty() || secret.isEmpty()) {
            throw FeedException.fatal(
                    ErrorCode.CREDENTIAL_NOT_FOUND,
                    "The file that sasl-user or sasl-password names is empty.",
                    "Write the value into that file in millrace.secrets-dir.");
        }
        return new PasswordAuthentication(name, secret.toCharArray());
    }
}
