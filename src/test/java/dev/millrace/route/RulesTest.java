package dev.millrace.route;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.config.Problem;
import dev.millrace.config.ReplicaConfig;
import java.util.List;
import org.junit.jupiter.api.Test;

class RulesTest {

    @Test
    void everyProblemIsReportedWithItsField() {
        List<Problem> problems = Rules.check(Configs.replica("""
                {'filter': {'rules': ['shop'],
                            'event_filters': [{'matcher': ['a.b'], 'ignore_event': ['insrt', 'rebase auto id'], 'ignore_sql': ['(', '']}]},
                 'sink': {'dispatchers': [{'matcher': ['*.*'], 'topic': '{db}', 'partition': 'index-vlaue'},
                                          {'partition': 'columns', 'index': 'i'},
                                          {'matcher': ['*.*'], 'columns': ['a']}],
                          'column_selectors': [{'matcher': ['a.*'], 'columns': ['*', 'a.b']}, {'matcher': ['a.*'], 'columns': ['!a']}]}}"""));

        assertThat(problems)
                .extracting(problem -> problem.field().replace("replica_config.", ""))
                .containsExactly(
                        "filter.rules[0]",
                        "filter.event_filters[0].ignore_event[0]",
                        "filter.event_filters[0].ignore_event[1]",
                        "filter.event_filters[0].ignore_sql[0]",
                        "filter.event_filters[0].ignore_sql[1]",
                        "sink.dispatchers[0].topic",
                        "sink.dispatchers[0].partition",
                        "sink.dispatchers[1].matcher",
                        "sink.dispatchers[1].columns",
                        "sink.dispatchers[1].index",
                        "sink.dispatchers[2].columns",
                        "sink.column_selectors[0].columns[1]",
                        "sink.column_selectors[1].columns");
        assertThat(problems.get(1).remedy()).contains("'insert'");
        assertThat(problems.get(6).remedy()).contains("'index-value'");
    }

    @Test
    void theDefaultsHaveNoProblem() {
        assertThat(Rules.check(ReplicaConfig.DEFAULTS)).isEmpty();
    }
}
