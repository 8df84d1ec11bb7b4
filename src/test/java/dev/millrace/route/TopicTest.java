package dev.millrace.route;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.change.DdlKind;
import dev.millrace.change.SchemaChange;
import dev.millrace.change.TableName;
import dev.millrace.support.Tables;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TopicTest {

    @ParameterizedTest
    @CsvSource(delimiterString = "|", textBlock = """
            {schema}_{table}              | HELLO   | WORLD    | HELLO_WORLD
            {schema}_{table}              | hello   | !@#$%^&* | hello_________
            {schema}_{table}              | ()_+.{} | world    | ____.___world
            {schema}_{table}              | 你好    | 世界     | _____
            {schema}_{table}              | 😀      | {table}  | ___table_
            abc{schema}def                | 你好    | t        | abc__def
            ab.-c_{schema}_{table}_de.-f  | hello   | WORLD    | ab.-c_hello_WORLD_de.-f
            prefix_{table}                | test    | table1   | prefix_table1
            {schema}                      | .       | t        | _
            {schema}                      | ..      | t        | __
            {schema}_{table}              | shop    | ''       | fallback
            ''                            | shop    | parcel   | fallback
            """)
    void aTemplateNamesTheTopic(String template, String schema, String table, String topic) {
        assertThat(router(template).topic(new TableName(schema, table))).isEqualTo(topic);
    }

    @Test
    void aLongNameIsCutAtKafkasLimit() {
        assertThat(router("{schema}{table}").topic(new TableName("s".repeat(200), "t".repeat(200))))
                .isEqualTo("s".repeat(200) + "t".repeat(49));
    }

    @Test
    void aRenameGoesToTheOldNamesTopic() {
        var rename = new SchemaChange(
                Tables.name("test1.tb2"), Tables.name("test1.tb1"), DdlKind.RENAME_TABLE, "", Tables.COMMIT, 0);

        assertThat(router("{schema}_{table}").topic(rename)).isEqualTo("test1_tb1");
    }

    @Test
    void theFirstMatchingDispatcherDecidesEvenWithoutATopic() {
        Router router = Configs.router(
                "'dispatchers':[{'matcher':['shop.parcel'],'partition':'ts'},{'matcher':['shop.*'],'topic':'{table}'}]",
                Configs.CANAL);

        assertThat(Stream.of("shop.parcel", "shop.van", "bank.van").map(name -> router.topic(Tables.name(name))))
                .containsExactly("fallback", "van", "fallback");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{xxx}",
                "{sch}_{tab}",
                "{{{{schema}",
                "{schema}}}}}",
                "你好{schema}",
                "%invalid{schema}",
                "{table}_{schema}"
            })
    void aMalformedTemplateIsRefused(String template) {
        assertThatThrownBy(() -> router(template))
                .hasMessageContainingAll("dispatchers[0].topic", "is not a topic template");
    }

    @Test
    void avroNeedsBothPlaceholdersOrNeither() {
        var avro = new Router.Options(true, false, false, true);

        assertThatThrownBy(() -> Configs.dispatching("'topic':'{table}'", avro)).hasMessageContaining("one subject");
        assertThat(Configs.dispatching("'topic':'parcels'", avro).topic(Tables.PARCEL.name()))
                .isEqualTo("parcels");
    }

    private static Router router(String template) {
        return Configs.dispatching("'topic':'" + template + "'", Configs.CANAL);
    }
}
