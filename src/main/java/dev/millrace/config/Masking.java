package dev.millrace.config;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Decides which settings are secret, and hides them. */
public final class Masking {

    public static final String MASK = "xxxxx";

    private static final String SECRET_WORDS = "password|secret|api[-_]?key|access[-_]?key|token(?![-_]url)";
    private static final Pattern SECRET_NAME = Pattern.compile("(?i)" + SECRET_WORDS);
    private static final Pattern INNER_SECRET = Pattern.compile("(?i)((?:" + SECRET_WORDS + ")=)([^&]*)");
    private static final Pattern URL_PASSWORD = Pattern.compile("(?s)((?:[^:]*+://)?+[^:]*+:)(.*)(@[^@]*)");
    private static final Pattern URL_TOKEN = Pattern.compile("(?s)([^:]*+://)([^/@]++)(@[^@]*)");

    private Masking() {}

    static boolean isSecret(String name) {
        return SECRET_NAME.matcher(name).find();
    }

    /** A password as it may be shown. A {@code secret(NAME)} reference is only a file's name, so it stays. */
    public static String password(String value) {
        return value.isEmpty() || Secrets.isReference(value) ? value : MASK;
    }

    /**
     * A setting's value as it may be shown: hidden if its name marks a secret or it is a pasted private key, and
     * otherwise without the credentials of a URL.
     */
    public static String setting(String name, String value) {
        if (isSecret(name) || value.contains("PRIVATE KEY")) {
            return password(value);
        }
        return INNER_SECRET
                .matcher(withoutUserInfo(value))
                .replaceAll(found -> Matcher.quoteReplacement(found.group(1) + password(found.group(2))));
    }

    private static String withoutUserInfo(String value) {
        Matcher url = URL_PASSWORD.matcher(value);
        return url.matches() || url.usePattern(URL_TOKEN).matches()
                ? url.group(1) + password(url.group(2)) + url.group(3)
                : value;
    }
}
