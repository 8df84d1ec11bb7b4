package dev.millrace.route;

import com.google.re2j.Pattern;
import java.util.function.Predicate;

/** Reads a rule from left to right. Each name in it is a glob, a quoted name or a regular expression in slashes. */
final class RuleReader {
    private static final String QUOTING = "Quote the name in backticks, or put \\ before the character.";

    private final String rule;
    private final int flags;
    private int at;

    RuleReader(String rule, boolean caseSensitive) {
        this.rule = rule;
        this.flags = Pattern.DOTALL | (caseSensitive ? 0 : Pattern.CASE_INSENSITIVE);
    }

    boolean skip(char expected) {
        boolean found = at < rule.length() && rule.charAt(at) == expected;
        at += found ? 1 : 0;
        return found;
    }

    /** Whether all that is left is a lone {@code *}. */
    boolean restMatchesAll() {
        return rule.substring(at).equals("*");
    }

    void requireEnd() {
        if (at < rule.length()) {
            throw new Syntax("has a stray '%c' at character %d".formatted(rule.charAt(at), at + 1), QUOTING);
        }
    }

    Predicate<String> name() {
        if (skip('/')) {
            Pattern unanchored = Regex.compile(regex(), flags);
            return name -> unanchored.matcher(name).find();
        }
        String expression = skip('`') ? quoted('`') : skip('"') ? quoted('"') : glob();
        if (expression.isEmpty()) {
            throw new Syntax("lacks a name", "Write a name, or * for any name.");
        }
        return Regex.compile(expression, flags)::matches;
    }

    private String regex() {
        int start = at;
        while (!skip('/')) {
            skip('\\');
            next('/');
        }
        return rule.substring(start, at - 1);
    }

    private String quoted(char quote) {
        var name = new StringBuilder();
        for (char c = next(quote); c != quote || skip(quote); c = next(quote)) {
            name.append(c);
        }
        return Pattern.quote(name.toString());
    }

    private String glob() {
        var expression = new StringBuilder();
        while (at < rule.length() && rule.charAt(at) != '.') {
            if (skip('*')) {
                expression.append(".*");
            } else if (skip('?')) {
                expression.append('.');
            } else if (skip('[')) {
                expression.append(range());
            } else {
                expression.append(literal());
            }
        }
        return expression.toString();
    }

    private String range() {
        var range = new StringBuilder(skip('!') ? "[^" : "[");
        while (!skip(']')) {
            range.append(skip('-') ? "-" : skip('\\') ? escaped() : Pattern.quote(String.valueOf(next(']'))));
        }
        return range.append(']').toString();
    }

    private String literal() {
        if (skip('\\')) {
            return escaped();
        }
        char c = rule.charAt(at);
        if (c < 0x80 && !Character.isLetterOrDigit(c) && "_$-".indexOf(c) < 0) {
            throw new Syntax(
                    "has an unexpected '%c' at character %d".formatted(c, at + 1),
                    "Give each rule as an item of its own, with * for any text and ? for one character. " + QUOTING);
        }
        at++;
        return Pattern.quote(String.valueOf(c));
    }

    private String escaped() {
        if (at == rule.length() || Character.isLetterOrDigit(rule.charAt(at))) {
            throw new Syntax(
                    "has a \\ that no punctuation follows",
                    "Write \\\\ for a backslash, or put a regular expression between slashes.");
        }
        char c = rule.charAt(at++);
        return c < 0x80 ? "\\" + c : String.valueOf(c);
    }

    private char next(char awaited) {
        if (at == rule.length()) {
            throw new Syntax("lacks a closing " + awaited, "Close it.");
        }
        return rule.charAt(at++);
    }
}
