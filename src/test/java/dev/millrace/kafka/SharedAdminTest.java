package dev.millrace.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Test;

class SharedAdminTest {

    @Test
    void aRequestToAClientThatIsClosingIsRetriable() throws IOException {
        try (var silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Admin admin =
                    Admin.create(Map.<String, Object>of("bootstrap.servers", "127.0.0.1:" + silent.getLocalPort()));
            admin.close(Duration.ZERO);

            Throwable error = catchThrowable(
                    () -> SharedAdmin.reply(admin.describeCluster().nodes()).block(Duration.ofSeconds(60)));

            assertThat(error).hasMessageContaining("being replaced");
            assertThat(KafkaFailures.ofCluster("k", error).isRetriable()).isTrue();
        }
    }
}
