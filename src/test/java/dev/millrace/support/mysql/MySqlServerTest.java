package dev.millrace.support.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;

class MySqlServerTest {

    @OnEachFlavour
    void keepsItsDataOverARestartAndLeavesNothingBehind(Flavour flavour) {
        MySqlServer server = flavour.start();
        try (server) {
            String schema = server.newSchema("kept");
            server.restart("--binlog-row-image=MINIMAL");
            assertThat(server.query("SHOW DATABASES")).contains(List.of(schema));
            assertThat(server.query("SELECT @@binlog_format, @@binlog_row_image, @@binlog_row_metadata"))
                    .containsExactly(List.of("ROW", "MINIMAL", "FULL"));
        }
        assertThat(server.dataDirectory()).doesNotExist();
    }
}
