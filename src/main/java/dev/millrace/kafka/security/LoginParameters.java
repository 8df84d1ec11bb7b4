package dev.millrace.kafka.security;

import dev.millrace.config.Parameters;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the {@code sasl-*} parameters. */
final class LoginParameters {

    private static final String MECHANISM = "sasl-mechanism";
    private static final List<String> MECHANISMS =
            List.of("plain", "scram-sha-256", "scram-sha-512", "oauthbearer", "aws-msk-iam");
    private static final List<String> PASSWORD = List.of("sasl-user", "sasl-password");
    private static final List<String> KERBEROS = List.of(
            "auth-type",
            "keytab-path",
            "kerberos-config-path",
            "service-name",
            "user",
            "password",
            "realm",
            "disable-pafxfast");

    private LoginParameters() {}

    static @Nullable Login read(Parameters parameters) {
        KERBEROS.forEach(name -> parameters.ignore("sasl-gssapi-" + name, "GSSAPI is not supported"));
        String mechanism = mechanism(parameters);
        Login login = switch (mechanism) {
            case "plain", "scram-sha-256", "scram-sha-512" ->
                new PasswordLogin(
                        mechanism.toUpperCase(Locale.ROOT),
                        required(parameters, "sasl-user"),
                        required(parameters, "sasl-password"));
            case "oauthbearer" -> OAuthLogin.read(parameters);
            case "aws-msk-iam" -> new MskIamLogin();
            default -> null;
        };
        if (!(login instanceof PasswordLogin)) {
            PASSWORD.forEach(name -> unused(parameters, name));
        }
        if (!(login instanceof OAuthLogin)) {
            OAuthLogin.PARAMETERS.forEach(name -> unused(parameters, name));
        }
        return login;
    }

    static Optional<String> given(Parameters parameters, String name) {
        return parameters.text(name).filter(value -> !value.isEmpty());
    }

    static String required(Parameters parameters, String name) {
        return given(parameters, name).orElseGet(() -> {
            parameters.problem("This SASL mechanism needs the parameter '%s'.".formatted(name), "Add it.");
            return "";
        });
    }

    /** Empty if there is none, or none that is supported. */
    private static String mechanism(Parameters parameters) {
        String typed = given(parameters, MECHANISM).orElse("").strip();
        if (typed.equalsIgnoreCase("gssapi")) {
            parameters.problem(
                    "GSSAPI (Kerberos) is not supported.",
                    "Use a listener with mutual TLS, or set sasl-mechanism to one of %s."
                            .formatted(String.join(", ", MECHANISMS)));
            return "";
        }
        return typed.isEmpty() ? "" : parameters.choice(MECHANISM, MECHANISMS).orElse("");
    }

    /** Credentials with no mechanism at all are refused, as the feed would otherwise connect anonymously. */
    private static void unused(Parameters parameters, String name) {
        if (given(parameters, name).isEmpty()) {
            return;
        }
        if (given(parameters, MECHANISM).isPresent()) {
            parameters.ignore(name, "this SASL mechanism does not use it");
        } else {
            parameters.problem(
                    "The parameter '%s' is given without a SASL mechanism.".formatted(name),
                    "Set sasl-mechanism to one of %s.".formatted(String.join(", ", MECHANISMS)));
        }
    }
}
