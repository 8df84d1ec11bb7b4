package dev.millrace.source.mysql.ddl;

import dev.millrace.source.mysql.ddl.Statement.Verb;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Classifies a statement by its first words. Rows are decoded without it, so it reads no column definitions, and
 * syntax that it does not know cannot stop a feed.
 */
public final class Statements {

    private static final Pattern XID = Pattern.compile("x'[0-9a-f]*+',x'[0-9a-f]*+',[0-9]++");

    private Statements() {}

    /**
     * Never throws.
     *
     * @param defaultSchema empty if the session had none
     * @param sqlMode the bits of the session's {@code sql_mode}, which decide how quotes are read
     */
    public static Statement classify(String sql, String defaultSchema, long sqlMode) {
        var tokens = new Tokens(sql, defaultSchema, sqlMode);
        String verb = tokens.nextKeyword();
        while (verb.equals("SET") && tokens.accept("STATEMENT") && tokens.skipTo("FOR")) {
            tokens.next();
            verb = tokens.nextKeyword();
        }
        // MariaDB's ANALYZE executes the statement that it explains.
        if (verb.equals("WITH") || (verb.equals("ANALYZE") && !tokens.at("TABLE", "TABLES"))) {
            tokens.skipTo("INSERT", "REPLACE", "UPDATE", "DELETE", "SELECT", "TABLE");
            verb = tokens.nextKeyword();
        }
        return switch (verb) {
            case "BEGIN" -> control(Verb.BEGIN, "");
            case "START" -> tokens.at("TRANSACTION") ? control(Verb.BEGIN, "") : new Statement.Other();
            case "COMMIT" -> control(Verb.COMMIT, "");
            case "ROLLBACK" -> rollback(tokens);
            case "SAVEPOINT" -> control(Verb.SAVEPOINT, tokens.next());
            case "XA" -> xa(tokens.keyword(), sql);
            case "CREATE" -> Definitions.create(tokens);
            case "ALTER" -> Definitions.alter(tokens);
            case "DROP" -> Definitions.drop(tokens);
            case "RENAME" -> Definitions.rename(tokens);
            case "TRUNCATE" -> Definitions.truncate(tokens);
            case "INSERT", "REPLACE" -> Writes.insert(tokens);
            case "UPDATE" -> Writes.joined(tokens, "SET");
            case "DELETE" -> Writes.joined(tokens, "WHERE", "ORDER", "LIMIT", "RETURNING");
            case "LOAD" -> Writes.load(tokens);
            // These are logged only when a stored program that they call has written something.
            case "SELECT", "DO", "CALL", "(" -> new Statement.Write(List.of());
            default -> new Statement.Other();
        };
    }

    private static Statement rollback(Tokens tokens) {
        tokens.accept("WORK");
        if (!tokens.accept("TO")) {
            return control(Verb.ROLLBACK, "");
        }
        String first = tokens.next();
        return control(Verb.ROLLBACK_TO, tokens.atName() ? tokens.next() : first);
    }

    private static Statement xa(String action, String sql) {
        Matcher found = XID.matcher(sql.toLowerCase(Locale.ROOT));
        String xid = found.find() ? found.group() : "";
        return switch (action) {
            case "START", "BEGIN" -> control(Verb.XA_START, xid);
            case "END" -> control(Verb.XA_END, xid);
            case "PREPARE" -> control(Verb.XA_PREPARE, xid);
            case "COMMIT" -> control(Verb.XA_COMMIT, xid);
            case "ROLLBACK" -> control(Verb.XA_ROLLBACK, xid);
            default -> new Statement.Other();
        };
    }

    private static Statement control(Verb verb, String name) {
        return new Statement.Control(verb, name.toLowerCase(Locale.ROOT));
    }
}
