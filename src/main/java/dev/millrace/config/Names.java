package dev.millrace.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Remedies for misspelt names. */
public final class Names {

    private static final int MAX_COMPARED = 80;
    private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N} ._-]{1,80}");

    private Names() {}

    /** A typed name as it may be shown. Anything but a short word could be a stray secret. */
    public static String shown(String typed) {
        return WORD.matcher(typed).matches() ? typed : "(not shown)";
    }

    /** A remedy that names the nearest of {@code known}. One of which only the last word was typed comes first. */
    public static String suggest(String typed, Collection<String> known) {
        String compared = StringUtils.left(typed, MAX_COMPARED).toLowerCase(Locale.ROOT);
        var distance = LevenshteinDistance.getDefaultInstance();
        return known.stream()
                .sorted()
                .min(Comparator.comparing(
                                (String name) -> !name.endsWith("_" + compared) && !name.endsWith("-" + compared))
                        .thenComparing(name -> distance.apply(compared, name)))
                .map(nearest -> "Correct or remove it; the nearest known name is '" + nearest + "'.")
                .orElse("Remove it.");
    }
}
