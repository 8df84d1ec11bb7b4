package dev.millrace.route;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.change.DdlKind;
import dev.millrace.change.SchemaChange;
import dev.millrace.support.Tables;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EventFiltersTest {

    @Test
    void rowsAreDroppedByOperationInMatchingTablesAlone() {
        EventFilters filters = filters(
                "{'matcher':['shop.*'],'ignore_event':['Delete']},{'matcher':['*.log'],'ignore_event':['all dml']}");

        assertThat(filters.drops(Tables.delete(Tables.PARCEL, 1, null))).isTrue();
        assertThat(filters.drops(Tables.insert(Tables.PARCEL, 1, null))).isFalse();
        assertThat(filters.drops(Tables.delete(Tables.simple("bank.parcel"), 1, null)))
                .isFalse();
        assertThat(filters.drops(Tables.insert(Tables.simple("shop.log"), 1, null)))
                .isTrue();
        assertThat(filters.drops(Tables.ddl("shop.log", DdlKind.DROP_TABLE, "DROP TABLE log")))
                .isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        "all ddl, CREATE_VIEW, true",
        "alter table, ADD_INDEX, true",
        "alter table, DROP_COLUMN, true",
        "alter table, TRUNCATE_TABLE, false",
        "DROP  DATABASE, DROP_SCHEMA, true",
        "drop table, DROP_SCHEMA, false",
        "truncate table partition, TRUNCATE_PARTITION, true",
        "modify table charset and collate, MODIFY_TABLE_CHARSET, true",
        "recover table, CREATE_TABLE, false"
    })
    void ddlIsDroppedByKind(String name, DdlKind kind, boolean dropped) {
        EventFilters filters = filters("{'matcher':['shop.*'],'ignore_event':['" + name + "']}");

        assertThat(filters.drops(Tables.ddl(kind == DdlKind.DROP_SCHEMA ? "shop" : "shop.t", kind, "...")))
                .isEqualTo(dropped);
    }

    @Test
    void ddlIsDroppedByPatternAndARenameGoesByItsOldName() {
        EventFilters filters = filters("{'matcher':['shop._*'],'ignore_sql':['(?i)^rename ']}");
        var rename = new SchemaChange(
                Tables.name("shop.k"),
                Tables.name("shop._k_new"),
                DdlKind.RENAME_TABLE,
                "RENAME TABLE _k_new TO k",
                Tables.COMMIT,
                0);

        assertThat(filters.drops(rename)).isTrue();
        assertThat(filters.drops(Tables.ddl("shop._k", DdlKind.DROP_TABLE, "renamed")))
                .isFalse();
    }

    private static EventFilters filters(String json) {
        return EventFilters.of(
                Configs.replica("{'filter':{'event_filters':[" + json + "]}}").filter());
    }
}
