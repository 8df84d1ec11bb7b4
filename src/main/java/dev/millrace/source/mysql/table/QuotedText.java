package dev.millrace.source.mysql.table;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads string literals as the catalogue writes them, in labels and defaults. */
final class QuotedText {

    private static final Pattern QUOTED = Pattern.compile("'((?:[^'\\\\]++|''|\\\\.)*+)'", Pattern.DOTALL);
    private static final Pattern ESCAPE = Pattern.compile("''|\\\\.", Pattern.DOTALL);

    private QuotedText() {}

    static boolean isQuoted(String sql) {
        return QUOTED.matcher(sql).matches();
    }

    /** The value of each literal in the text. */
    static List<String> all(String sql) {
        return QUOTED.matcher(sql)
                .results()
                .map(literal -> unescape(literal.group(1)))
                .toList();
    }

    private static String unescape(String text) {
        return ESCAPE.matcher(text).replaceAll(escape -> switch (escape.group().charAt(1)) {
            case '0' -> "\0";
            case 'n' -> "\n";
            case 'r' -> "\r";
            case 'Z' -> "\032";
            default -> Matcher.quoteReplacement(escape.group().substring(1));
        });
    }
}
