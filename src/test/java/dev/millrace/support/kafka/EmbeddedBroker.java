package dev.millrace.support.kafka;

import java.io.OutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.Properties;
import kafka.server.BrokerServer;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.commons.lang3.function.Failable;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.springframework.test.util.ReflectionTestUtils;
import scala.Option;

/** A KRaft broker and controller inside this JVM. */
final class EmbeddedBroker implements Broker {

    private final Properties settings;
    private KafkaRaftServer server;

    EmbeddedBroker(String clusterId, Properties settings) {
        this.settings = settings;
        String directory = settings.getProperty("log.dirs");
        Failable.run(new Formatter()
                .setPrintStream(new PrintStream(OutputStream.nullOutputStream()))
                .setClusterId(clusterId)
                .setNodeId(Integer.parseInt(settings.getProperty("node.id")))
                .setControllerListenerName(settings.getProperty("controller.listener.names"))
                .addDirectory(directory)
                .setMetadataLogDirectory(directory)::run);
    }

    @Override
    public synchronized void start() {
        if (server == null) {
            server = new KafkaRaftServer(KafkaConfig.fromProps(settings, false), Time.SYSTEM);
            server.startup();
        }
    }

    @Override
    public synchronized void stop() {
        if (server != null) {
            server.shutdown();
            server.awaitShutdown();
            server = null;
        }
    }

    /**
     * Threads cannot be killed, so this is a shutdown that does not wait to hand over its partitions. That wait would
     * last five minutes for the last broker of a cluster, whose quorum is gone.
     */
    @Override
    public synchronized void kill() {
        if (server != null) {
            var broker = (Option<?>) ReflectionTestUtils.getField(server, "broker");
            ((BrokerServer) broker.get()).shutdown(Duration.ZERO);
            stop();
        }
    }
}
