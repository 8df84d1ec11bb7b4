package dev.millrace.config;

import java.util.regex.Pattern;

/** Decides which settings are secret, and hides them. */
public final class Masking {

    public static final String MASK = "xxxxx";

    private static final Pattern SECRET_NAME = Pattern.compile("(?i).*(password|secret|api[-_]key|access[-_]key).*");
    private static final Pattern URL_PASSWORD = Pattern.compile("(?s)([^:]*://[^:]*:)(.*)(@[^@]*)");

    private Masking() {}

    static boolean isSecret(String name) {
        return SECRET_NAME.matcher(name).matches();
    }

    /** A password as it may be shown. A {@code secret(NAME)} reference is only a file's name, so it stays. */
    public static String password(String value) {
        return value.isEmpty() || Secrets.isReference(value) ? value : MASK;
    }

    /** A setting's value as it may be shown: hidden if its name marks a secret, and without the password of a URL. */
    public static String setting(String name, String value) {
        if (isSecret(name)) {
            return password(value);
        }
        var url = URL_PASSWORD.matcher(value);
        return url.matches() ? url.group(1) + password(url.group(2)) + url.group(3) : value;
    }
}
