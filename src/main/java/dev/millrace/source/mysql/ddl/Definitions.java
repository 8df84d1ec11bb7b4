package dev.millrace.source.mysql.ddl;

import dev.millrace.change.DdlKind;
import dev.millrace.change.TableName;
import dev.millrace.source.mysql.ddl.Statement.Target;
import java.util.ArrayList;
import java.util.List;

/** Reads DDL after its first word. Temporary tables, and objects that are not tables or views, are "other". */
final class Definitions {

    private Definitions() {}

    static Statement create(Tokens tokens) {
        tokens.skipAll("OR", "REPLACE", "UNIQUE", "FULLTEXT", "SPATIAL", "VECTOR");
        return switch (objectKind(tokens)) {
            case "DATABASE", "SCHEMA" -> schema(tokens, DdlKind.CREATE_SCHEMA);
            case "TABLE" -> createTable(tokens);
            case "INDEX" -> index(tokens, DdlKind.ADD_INDEX);
            case "VIEW" -> single(tokens, DdlKind.CREATE_VIEW);
            default -> new Statement.Other();
        };
    }

    static Statement alter(Tokens tokens) {
        tokens.skipAll("ONLINE", "IGNORE");
        return switch (objectKind(tokens)) {
            case "DATABASE", "SCHEMA" ->
                tokens.at("DEFAULT", "CHARACTER", "CHAR", "CHARSET", "COLLATE", "COMMENT", "ENCRYPTION", "READ")
                        ? ddl(List.of(new Target(TableName.ofSchema(tokens.defaultSchema()), DdlKind.ALTER_SCHEMA)))
                        : schema(tokens, DdlKind.ALTER_SCHEMA);
            case "TABLE" -> ddl(new AlterTable(tokens).targets());
            case "VIEW" -> single(tokens, DdlKind.CREATE_VIEW);
            default -> new Statement.Other();
        };
    }

    static Statement drop(Tokens tokens) {
        return switch (tokens.nextKeyword()) {
            case "DATABASE", "SCHEMA" -> schema(tokens, DdlKind.DROP_SCHEMA);
            case "TABLE", "TABLES" -> several(tokens, DdlKind.DROP_TABLE);
            case "VIEW" -> several(tokens, DdlKind.DROP_VIEW);
            case "INDEX" -> {
                tokens.skipIfExists();
                yield index(tokens, AlterTable.dropIndex(tokens));
            }
            default -> new Statement.Other();
        };
    }

    static Statement rename(Tokens tokens) {
        if (!tokens.accept("TABLE", "TABLES")) {
            return new Statement.Other();
        }
        tokens.skipIfExists();
        var targets = new ArrayList<Target>();
        do {
            TableName from = tokens.tableName();
            tokens.skipTo("TO");
            tokens.next();
            targets.add(new Target(tokens.tableName(), from, DdlKind.RENAME_TABLE));
        } while (tokens.accept(","));
        return ddl(targets);
    }

    static Statement truncate(Tokens tokens) {
        tokens.accept("TABLE");
        return single(tokens, DdlKind.TRUNCATE_TABLE);
    }

    // Passes over what may stand before VIEW, or before a routine or a trigger.
    private static String objectKind(Tokens tokens) {
        if (tokens.accept("ALGORITHM")) {
            tokens.accept("=");
            tokens.next();
        }
        if (tokens.accept("DEFINER")) {
            tokens.accept("=");
            tokens.next();
            tokens.skipTo("VIEW", "FUNCTION", "PROCEDURE", "TRIGGER", "EVENT", "PACKAGE");
        } else if (tokens.at("SQL")) {
            tokens.skipTo("VIEW");
        }
        return tokens.nextKeyword();
    }

    // In row format the server logs a plain CREATE TABLE in place of the query, and then the rows.
    private static Statement createTable(Tokens tokens) {
        tokens.skipIfExists();
        var target = new Target(tokens.tableName(), DdlKind.CREATE_TABLE);
        while (tokens.hasMore() && !tokens.at("SELECT", "TABLE") && !(tokens.atTopLevel() && tokens.at("VALUES"))) {
            tokens.next();
        }
        return new Statement.Ddl(List.of(target), tokens.hasMore());
    }

    private static Statement schema(Tokens tokens, DdlKind kind) {
        tokens.skipIfExists();
        return ddl(List.of(new Target(TableName.ofSchema(tokens.next()), kind)));
    }

    private static Statement index(Tokens tokens, DdlKind kind) {
        tokens.skipTo("ON");
        tokens.next();
        return single(tokens, kind);
    }

    private static Statement single(Tokens tokens, DdlKind kind) {
        tokens.skipIfExists();
        return ddl(List.of(new Target(tokens.tableName(), kind)));
    }

    private static Statement several(Tokens tokens, DdlKind kind) {
        tokens.skipIfExists();
        var targets = new ArrayList<Target>();
        do {
            targets.add(new Target(tokens.tableName(), kind));
        } while (tokens.accept(","));
        return ddl(targets);
    }

    private static Statement ddl(List<Target> targets) {
        return new Statement.Ddl(List.copyOf(targets), false);
    }
}
