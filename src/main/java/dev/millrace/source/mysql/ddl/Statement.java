package dev.millrace.source.mysql.ddl;

import dev.millrace.change.DdlKind;
import dev.millrace.change.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a logged statement does. */
public sealed interface Statement {

    /**
     * DDL on tables, views or a schema.
     *
     * @param withSelect a CREATE TABLE that also fills the table, with no rows events to show for it
     */
    record Ddl(List<Target> targets, boolean withSelect) implements Statement {}

    /**
     * Transaction control.
     *
     * @param name in lower case: a savepoint without its quotes, an xid as it is logged, or else empty
     */
    record Control(Verb verb, String name) implements Statement {}

    /** A write in statement format, with the tables that it may change. If there are none, it may change any. */
    record Write(List<TableName> tables) implements Statement {}

    /** Anything else. Such a statement may hold a password, so its text is never emitted or logged. */
    record Other() implements Statement {}

    /** For a rename, {@code name} is the new name. */
    record Target(TableName name, @Nullable TableName renamedFrom, DdlKind kind) {

        Target(TableName name, DdlKind kind) {
            this(name, null, kind);
        }
    }

    enum Verb {
        BEGIN,
        COMMIT,
        ROLLBACK,
        SAVEPOINT,
        ROLLBACK_TO,
        XA_START,
        XA_END,
        XA_PREPARE,
        XA_COMMIT,
        XA_ROLLBACK
    }
}
