package dev.millrace.source.mysql.ddl;

/** Splits SQL into tokens, one at a time. The server has accepted the text, so nothing is validated. */
final class Tokenizer {

    enum Kind {
        WORD,
        /** A quoted name or string, without its quotes. */
        QUOTED,
        SYMBOL,
        END
    }

    record Token(Kind kind, String text) {}

    private static final long ANSI_QUOTES = 1L << 2;
    private static final long MSSQL = 1L << 10;
    private static final long NO_BACKSLASH_ESCAPES = 1L << 20;

    private final String sql;
    private final long sqlMode;
    private int at;
    private boolean inExecutableComment;

    Tokenizer(String sql, long sqlMode) {
        this.sql = sql;
        this.sqlMode = sqlMode;
    }

    Token next() {
        skipBlanks();
        if (at == sql.length()) {
            return new Token(Kind.END, "");
        }
        int start = at;
        char first = sql.charAt(at++);
        if (first == '`') {
            return quoted(first, false);
        }
        if (first == '[' && hasMode(MSSQL)) {
            return quoted(']', false);
        }
        if (first == '\'' || first == '"') {
            return quoted(first, !hasMode(NO_BACKSLASH_ESCAPES) && !(first == '"' && hasMode(ANSI_QUOTES)));
        }
        if (!isWordPart(first)) {
            return new Token(Kind.SYMBOL, String.valueOf(first));
        }
        while (at < sql.length() && isWordPart(sql.charAt(at))) {
            at++;
        }
        return new Token(Kind.WORD, sql.substring(start, at));
    }

    private Token quoted(char close, boolean backslashEscapes) {
        int start = at;
        while (at < sql.length() && (sql.charAt(at) != close || charAt(at + 1) == close)) {
            boolean pair = sql.charAt(at) == close || (backslashEscapes && sql.charAt(at) == '\\');
            at = Math.min(sql.length(), at + (pair ? 2 : 1));
        }
        String quote = String.valueOf(close);
        String text = sql.substring(start, at).replace(quote + quote, quote);
        at = Math.min(sql.length(), at + 1);
        return new Token(Kind.QUOTED, text);
    }

    // The server logs a versioned comment that it did not execute as a plain one, so those that remain are code.
    private void skipBlanks() {
        while (at < sql.length()) {
            if (sql.charAt(at) <= ' ') {
                at++;
            } else if (sql.startsWith("/*!", at) || sql.startsWith("/*M!", at)) {
                inExecutableComment = true;
                skipPast("!", at);
                while (charAt(at) >= '0' && charAt(at) <= '9') {
                    at++;
                }
            } else if (inExecutableComment && sql.startsWith("*/", at)) {
                inExecutableComment = false;
                at += 2;
            } else if (sql.startsWith("/*", at)) {
                skipPast("*/", at + 2);
            } else if (sql.charAt(at) == '#' || (sql.startsWith("--", at) && charAt(at + 2) <= ' ')) {
                skipPast("\n", at);
            } else {
                return;
            }
        }
    }

    private void skipPast(String end, int from) {
        int found = sql.indexOf(end, from);
        at = found < 0 ? sql.length() : found + end.length();
    }

    private char charAt(int index) {
        return index < sql.length() ? sql.charAt(index) : '\0';
    }

    private boolean hasMode(long flag) {
        return (sqlMode & flag) != 0;
    }

    private static boolean isWordPart(char character) {
        return character > 0x7F || character == '_' || character == '$' || Character.isLetterOrDigit(character);
    }
}
