package dev.millrace.source.mysql.ddl;

import dev.millrace.change.TableName;
import dev.millrace.source.mysql.ddl.Tokenizer.Kind;
import dev.millrace.source.mysql.ddl.Tokenizer.Token;
import java.util.Locale;

/** A statement being read, with one token of lookahead. Past the end, every method finds nothing. */
final class Tokens {

    private final Tokenizer tokenizer;
    private final String defaultSchema;
    private Token token;
    private String keyword = "";
    private int depth;

    Tokens(String sql, String defaultSchema, long sqlMode) {
        this.tokenizer = new Tokenizer(sql, sqlMode);
        this.defaultSchema = defaultSchema;
        this.token = new Token(Kind.END, "");
        next();
    }

    String defaultSchema() {
        return defaultSchema;
    }

    boolean hasMore() {
        return token.kind() != Kind.END;
    }

    boolean atName() {
        return token.kind() == Kind.WORD || token.kind() == Kind.QUOTED;
    }

    /** Outside all parentheses. */
    boolean atTopLevel() {
        return depth == 0;
    }

    /** The next word in upper case, or symbol. Empty for what cannot be a keyword: quoted text, or a word after a dot. */
    String keyword() {
        return keyword;
    }

    /** Passes over a token, and returns its text. */
    String next() {
        String text = token.text();
        boolean afterDot = keyword.equals(".");
        if (keyword.equals("(")) {
            depth++;
        } else if (keyword.equals(")")) {
            depth--;
        }
        token = tokenizer.next();
        boolean isName = token.kind() == Kind.QUOTED || (afterDot && token.kind() == Kind.WORD);
        keyword = isName ? "" : token.text().toUpperCase(Locale.ROOT);
        return text;
    }

    String nextKeyword() {
        String passed = keyword;
        next();
        return passed;
    }

    boolean at(String... keywords) {
        for (String candidate : keywords) {
            if (candidate.equals(keyword)) {
                return true;
            }
        }
        return false;
    }

    /** Passes over the next token if it is one of these. */
    boolean accept(String... keywords) {
        boolean found = at(keywords);
        if (found) {
            next();
        }
        return found;
    }

    void skipAll(String... keywords) {
        while (at(keywords)) {
            next();
        }
    }

    /** Stops before the first of these outside parentheses, and returns whether there is one. */
    boolean skipTo(String... keywords) {
        while (hasMore() && !(atTopLevel() && at(keywords))) {
            next();
        }
        return hasMore();
    }

    void skipIfExists() {
        if (accept("IF")) {
            accept("NOT");
            accept("EXISTS");
        }
    }

    /** MariaDB's {@code WAIT n} or {@code NOWAIT}. */
    void skipWait() {
        if (!accept("NOWAIT") && accept("WAIT")) {
            next();
        }
    }

    /** Reads {@code table}, {@code schema.table}, or either followed by {@code .*}. */
    TableName tableName() {
        accept(".");
        String first = next();
        return accept(".") && atName() ? new TableName(first, next()) : new TableName(defaultSchema, first);
    }
}
