package dev.millrace.source.mysql.transaction;

import dev.millrace.change.Change;
import dev.millrace.change.Commit;
import dev.millrace.change.Culprit;
import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import dev.millrace.change.Mark;
import dev.millrace.change.Position;
import dev.millrace.change.RowChange;
import dev.millrace.change.SchemaChange;
import dev.millrace.change.Table;
import dev.millrace.change.TableName;
import dev.millrace.pipeline.LogEmitter;
import dev.millrace.pipeline.SourceContext;
import dev.millrace.source.mysql.ddl.Statement;
import dev.millrace.source.mysql.table.RowsEvents;
import dev.millrace.source.mysql.table.TableDecoder;
import dev.millrace.source.mysql.table.TableMap;
import dev.millrace.source.mysql.wire.Event.Defect;
import dev.millrace.source.mysql.wire.EventType;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.commons.lang3.Strings;
import org.jspecify.annotations.Nullable;

/**
 * Turns the events of a committed transaction into changes. An event is decoded whole before any of it is emitted, so
 * that one which fails can be skipped whole.
 *
 * <p>An ordinal is the event's index in its high half. Its low half counts the event's rows or tables from 1, and is 0
 * for the event itself.
 */
final class Delivery {

    // MySQL appends this to the CREATE TABLE that it logs for a CREATE TABLE ... SELECT.
    private static final String ATOMIC_CREATE = " START TRANSACTION";

    // Skipping would not mend these, such as a catalogue that cannot be reached.
    private static final Set<ErrorCode> NOT_ABOUT_THE_EVENT =
            Set.of(ErrorCode.MYSQL_CONNECTION, ErrorCode.CREDENTIAL_NOT_FOUND, ErrorCode.INVALID_SOURCE_URI);

    private final SourceContext context;
    private final LogEmitter emitter;
    private final EventDecoders decoders;
    private final List<Change> decoded = new ArrayList<>();

    Delivery(SourceContext context, LogEmitter emitter, EventDecoders decoders) {
        this.context = context;
        this.emitter = emitter;
        this.decoders = decoders;
    }

    void emit(Stage stage, Commit begun) {
        Commit commit = stage.isCorrupted() ? begun.asCorrupted() : begun;
        stage.forEach(event -> {
            try {
                decode(event, stage.isUndone(event), commit);
            } catch (RuntimeException e) {
                decoded.clear();
                TableMap table = event.table();
                failUnlessSkipped(
                        Faults.undecodable(e),
                        commit.start(),
                        table == null ? null : table.name(),
                        new Mark(commit.ts(), ordinal(event, 0)));
            }
            decoded.forEach(emitter::add);
            decoded.clear();
        });
    }

    void failUnlessSkipped(FeedException fault, Position at, @Nullable TableName table, Mark mark) {
        if (NOT_ABOUT_THE_EVENT.contains(fault.code())) {
            throw fault;
        }
        if (!context.skips(mark)) {
            String name = table == null ? fault.culprit().map(Culprit::table).orElse(null) : table.toString();
            throw fault.at(new Culprit(at.text(), name, null, mark));
        }
    }

    private void decode(Staged event, boolean undone, Commit commit) {
        boolean rows = RowsEvents.isRows(event.type());
        if (rows && undone) {
            return;
        }
        if (event.defect() != Defect.NONE || !(rows || EventType.isQuery(event.type()))) {
            throw Faults.unreadable(event.type(), event.defect());
        }
        if (rows) {
            decodeRows(event, commit);
        } else {
            // A statement is logged in spite of a rollback because it wrote to a table that cannot roll back.
            decodeStatement(event, commit);
        }
    }

    private void decodeRows(Staged event, Commit commit) {
        TableMap map = event.table();
        if (map == null) {
            throw Faults.unmappedRows();
        }
        TableDecoder decoder = map.decoder();
        Table table = decoder.table();
        decoder.decode(
                event.type(),
                event.body(),
                (operation, before, after) -> decoded.add(
                        new RowChange(table, operation, before, after, commit, ordinal(event, decoded.size() + 1))));
    }

    private void decodeStatement(Staged event, Commit commit) {
        QueryEvent query = decoders.query(event.type(), event.body());
        if (query.statement() instanceof Statement.Ddl ddl) {
            decodeDdl(ddl, Strings.CS.removeEnd(query.sql(), ATOMIC_CREATE), event, commit);
        } else if (query.statement() instanceof Statement.Write write) {
            if (write.tables().isEmpty()) {
                throw Faults.statementFormat(null);
            }
            write.tables().forEach(table -> refuseIfSelected(table, commit));
        } else if (query.statement() instanceof Statement.Control control
                && control.verb() == Statement.Verb.ROLLBACK_TO) {
            throw Faults.unknownSavepoint(control.name());
        }
    }

    private void decodeDdl(Statement.Ddl ddl, String sql, Staged event, Commit commit) {
        int number = 0;
        for (Statement.Target target : ddl.targets()) {
            number++;
            if (ddl.withSelect()) {
                refuseIfSelected(target.name(), commit);
            }
            TableName from = target.renamedFrom();
            if (selects(target.name()) || (from != null && selects(from))) {
                decoded.add(new SchemaChange(target.name(), from, target.kind(), sql, commit, ordinal(event, number)));
            }
        }
    }

    private void refuseIfSelected(TableName table, Commit commit) {
        if (selects(table)) {
            throw Faults.statementFormat(table).at(new Culprit(commit.start().text(), table.toString(), null, null));
        }
    }

    private boolean selects(TableName table) {
        return context.selection().selects(table);
    }

    private static long ordinal(Staged event, int part) {
        return (long) event.index() << Integer.SIZE | part;
    }
}
