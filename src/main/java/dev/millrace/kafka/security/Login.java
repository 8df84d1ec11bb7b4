package dev.millrace.kafka.security;

import dev.millrace.config.Secrets;
import java.util.Map;

/**
 * A SASL mechanism with its credentials. They reach the client through a callback handler and never through the JAAS
 * line, so no user's text is parsed as configuration. {@code toString} holds no secret.
 */
sealed interface Login permits PasswordLogin, OAuthLogin, MskIamLogin {

    /** Blocks. */
    Map<String, Object> clientProperties(Secrets secrets);

    /** Whether someone who reads the connection could log in with what they see. */
    boolean exposesSecret();

    static String jaas(Class<?> loginModule) {
        return loginModule.getName() + " required;";
    }
}
