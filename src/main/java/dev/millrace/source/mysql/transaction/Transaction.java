package dev.millrace.source.mysql.transaction;

import dev.millrace.source.mysql.ddl.Statement;
import dev.millrace.source.mysql.table.RowsEvents;
import dev.millrace.source.mysql.table.TableMap;
import dev.millrace.source.mysql.wire.Event;
import dev.millrace.source.mysql.wire.Event.Defect;
import dev.millrace.source.mysql.wire.EventType;
import dev.millrace.source.mysql.wire.Opening;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.mutable.MutableInt;
import org.jspecify.annotations.Nullable;

/** The transaction that is being read. It stages what the feed selects, and whatever would stop the feed. */
final class Transaction {

    private static final int REMEMBERED_SAVEPOINTS = 1024;

    private final Opening opening;
    private final Stage stage;
    private final EventDecoders decoders;
    private final List<TableMap> statementTables = new ArrayList<>();
    private final Map<String, Integer> recentSavepoints = new HashMap<>();
    private boolean begun;
    private int events;

    Transaction(Opening opening, Stage stage, EventDecoders decoders) {
        this.opening = opening;
        this.stage = stage;
        this.decoders = decoders;
        this.begun = opening.begun();
    }

    Opening opening() {
        return opening;
    }

    Stage stage() {
        return stage;
    }

    /** Whether only a commit, a rollback or a prepare can end it. */
    boolean isBegun() {
        return begun;
    }

    void begin() {
        begun = true;
    }

    void map(Event event) {
        statementTables.add(decoders.tables().map(event.body()));
    }

    boolean ignoresRows(byte[] head) {
        TableMap table = tableOf(head);
        return table != null && !table.selected();
    }

    void addRows(Event event) {
        TableMap table = tableOf(event.body());
        // With a wrong checksum, the table's id may be what is wrong.
        if (table == null || table.selected() || event.defect() == Defect.WRONG_CHECKSUM) {
            stage.add(new Staged(events, event.type(), event.defect(), table, event.body()));
        }
        events++;
        if (event.defect() != Defect.WRONG_CHECKSUM && RowsEvents.endsStatement(event.body())) {
            statementTables.clear();
        }
    }

    /** Stages a statement, or an event that cannot be read. */
    void add(Event event) {
        stage.add(new Staged(events++, event.type(), event.defect(), null, event.body()));
    }

    void passOver() {
        events++;
    }

    void savepoint(String name, Event event) {
        if (recentSavepoints.size() == REMEMBERED_SAVEPOINTS) {
            recentSavepoints.clear();
        }
        recentSavepoints.put(comparable(name), events);
        add(event);
    }

    /** Returns false if there is no such savepoint. */
    boolean rollBackTo(String name) {
        Integer recent = recentSavepoints.get(comparable(name));
        int savepoint = recent == null ? findStaged(comparable(name)) : recent;
        if (savepoint >= 0) {
            stage.undo(savepoint, events);
        }
        return savepoint >= 0;
    }

    void rollBack() {
        stage.undo(0, events);
    }

    private int findStaged(String name) {
        var found = new MutableInt(-1);
        stage.forEach(event -> {
            if (EventType.isQuery(event.type())
                    && decoders.query(event.type(), event.body()).statement() instanceof Statement.Control control
                    && control.verb() == Statement.Verb.SAVEPOINT
                    && comparable(control.name()).equals(name)) {
                found.setValue(event.index());
            }
        });
        return found.intValue();
    }

    private @Nullable TableMap tableOf(byte[] rows) {
        long id = RowsEvents.tableId(rows);
        for (TableMap table : statementTables) {
            if (table.id() == id) {
                return table;
            }
        }
        return null;
    }

    /** The servers compare savepoints' names without regard to accents. */
    private static String comparable(String savepoint) {
        return StringUtils.stripAccents(savepoint);
    }
}
