package dev.millrace.source.mysql.transaction;

import dev.millrace.change.TableName;
import dev.millrace.source.mysql.ddl.Statement;
import dev.millrace.source.mysql.table.TableDecoders;
import java.util.Locale;

/**
 * What it takes to read one server's events.
 *
 * @param lowersNames whether the server keeps names in lower case. Its table maps then do, but not its statements
 */
public record EventDecoders(TableDecoders tables, boolean lowersNames) {

    QueryEvent query(int type, byte[] body) {
        QueryEvent query = QueryEvent.read(type, body, tables);
        return lowersNames ? new QueryEvent(query.sql(), lowered(query.statement())) : query;
    }

    /** Has the catalogue read again for each table that the statement touches. */
    void invalidate(Statement.Ddl ddl) {
        for (Statement.Target target : ddl.targets()) {
            tables.invalidate(target.name());
            if (target.renamedFrom() != null) {
                tables.invalidate(target.renamedFrom());
            }
        }
    }

    private static Statement lowered(Statement statement) {
        if (statement instanceof Statement.Ddl ddl) {
            return new Statement.Ddl(
                    ddl.targets().stream().map(EventDecoders::loweredTarget).toList(), ddl.withSelect());
        }
        return statement instanceof Statement.Write write
                ? new Statement.Write(
                        write.tables().stream().map(EventDecoders::loweredName).toList())
                : statement;
    }

    private static Statement.Target loweredTarget(Statement.Target target) {
        TableName from = target.renamedFrom();
        return new Statement.Target(loweredName(target.name()), from == null ? null : loweredName(from), target.kind());
    }

    private static TableName loweredName(TableName name) {
        return new TableName(
                name.schema().toLowerCase(Locale.ROOT), name.table().toLowerCase(Locale.ROOT));
    }
}
