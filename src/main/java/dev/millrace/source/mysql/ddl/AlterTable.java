package dev.millrace.source.mysql.ddl;

import dev.millrace.change.DdlKind;
import dev.millrace.change.TableName;
import dev.millrace.source.mysql.ddl.Statement.Target;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the clauses of an ALTER TABLE, each only as far as it takes to tell its kind. */
final class AlterTable {

    private final Tokens tokens;
    private final List<Target> otherTables = new ArrayList<>();
    private @Nullable TableName newName;

    AlterTable(Tokens tokens) {
        this.tokens = tokens;
    }

    List<Target> targets() {
        tokens.skipIfExists();
        TableName name = tokens.tableName();
        tokens.skipWait();
        var kinds = new ArrayList<DdlKind>();
        do {
            // These say how to make the change, and are not one themselves.
            if (!tokens.at("ALGORITHM", "LOCK", "WITH", "WITHOUT")) {
                kinds.add(clause());
            }
            tokens.skipTo(",");
        } while (tokens.accept(","));
        DdlKind kind = switch (kinds.size()) {
            case 0 -> DdlKind.ALTER_TABLE;
            case 1 -> kinds.get(0);
            default -> DdlKind.MULTI_SCHEMA_CHANGE;
        };
        var targets = new ArrayList<Target>();
        targets.add(newName == null ? new Target(name, kind) : new Target(newName, name, kind));
        targets.addAll(otherTables);
        return targets;
    }

    /** Reads the name of an index to drop. */
    static DdlKind dropIndex(Tokens tokens) {
        return tokens.next().equalsIgnoreCase("PRIMARY") ? DdlKind.DROP_PRIMARY_KEY : DdlKind.DROP_INDEX;
    }

    private DdlKind clause() {
        String verb = tokens.nextKeyword();
        if (tokens.at("PARTITION") || (verb.equals("CONVERT") && tokens.at("TABLE"))) {
            return partitionClause(verb);
        }
        return switch (verb) {
            case "ADD" -> add();
            case "DROP" -> drop();
            case "MODIFY", "CHANGE" -> DdlKind.MODIFY_COLUMN;
            case "ALTER" -> alter();
            case "RENAME" -> rename();
            case "COMMENT" -> DdlKind.MODIFY_TABLE_COMMENT;
            case "CONVERT", "DEFAULT", "CHARACTER", "CHARSET", "COLLATE" -> DdlKind.MODIFY_TABLE_CHARSET;
            default -> DdlKind.ALTER_TABLE;
        };
    }

    private DdlKind add() {
        if (tokens.accept("CONSTRAINT")) {
            tokens.skipTo("PRIMARY", "UNIQUE", "FOREIGN", "CHECK");
        }
        String what = tokens.nextKeyword();
        return switch (what) {
            case "PRIMARY" -> DdlKind.ADD_PRIMARY_KEY;
            case "FOREIGN" -> DdlKind.ADD_FOREIGN_KEY;
            case "INDEX", "KEY", "UNIQUE", "FULLTEXT", "SPATIAL" -> DdlKind.ADD_INDEX;
            case "CHECK" -> DdlKind.ALTER_TABLE;
            // VECTOR, SYSTEM and PERIOD are not reserved, so they may also be the names of columns.
            case "VECTOR" -> tokens.at("INDEX", "KEY", "(") ? DdlKind.ADD_INDEX : DdlKind.ADD_COLUMN;
            default -> tokens.at("VERSIONING", "FOR") ? DdlKind.ALTER_TABLE : DdlKind.ADD_COLUMN;
        };
    }

    private DdlKind drop() {
        return switch (tokens.nextKeyword()) {
            case "PRIMARY" -> DdlKind.DROP_PRIMARY_KEY;
            case "FOREIGN" -> DdlKind.DROP_FOREIGN_KEY;
            case "INDEX", "KEY" -> {
                tokens.skipIfExists();
                yield dropIndex(tokens);
            }
            case "CHECK", "CONSTRAINT" -> DdlKind.ALTER_TABLE;
            default -> tokens.at("VERSIONING", "FOR") ? DdlKind.ALTER_TABLE : DdlKind.DROP_COLUMN;
        };
    }

    private DdlKind alter() {
        if (tokens.at("INDEX", "KEY", "CHECK", "CONSTRAINT")) {
            return DdlKind.ALTER_TABLE;
        }
        tokens.skipTo("DEFAULT", ",");
        return tokens.at("DEFAULT") ? DdlKind.SET_DEFAULT_VALUE : DdlKind.MODIFY_COLUMN;
    }

    private DdlKind rename() {
        if (tokens.at("COLUMN")) {
            return DdlKind.MODIFY_COLUMN;
        }
        if (tokens.at("INDEX", "KEY")) {
            return DdlKind.RENAME_INDEX;
        }
        tokens.accept("TO", "AS", "=");
        newName = tokens.tableName();
        return DdlKind.RENAME_TABLE;
    }

    // A partition clause is the statement's last, so the commas in it only separate partitions.
    private DdlKind partitionClause(String verb) {
        boolean fromTable = tokens.at("TABLE");
        if (tokens.skipTo("TABLE")) {
            tokens.next();
            DdlKind converted = fromTable ? DdlKind.DROP_TABLE : DdlKind.CREATE_TABLE;
            otherTables.add(
                    new Target(tokens.tableName(), verb.equals("EXCHANGE") ? DdlKind.EXCHANGE_PARTITION : converted));
        }
        return switch (verb) {
            case "ADD" -> DdlKind.ADD_PARTITION;
            case "DROP" -> DdlKind.DROP_PARTITION;
            case "TRUNCATE" -> DdlKind.TRUNCATE_PARTITION;
            case "EXCHANGE" -> DdlKind.EXCHANGE_PARTITION;
            case "CONVERT" -> fromTable ? DdlKind.ADD_PARTITION : DdlKind.DROP_PARTITION;
            default -> DdlKind.ALTER_TABLE;
        };
    }
}
