package dev.millrace.sink.kafka;

import dev.millrace.change.FeedException;
import dev.millrace.kafka.ClientMetrics;
import dev.millrace.kafka.ClusterLease;
import dev.millrace.kafka.KafkaFailures;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntSupplier;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import reactor.core.Disposable;
import reactor.core.publisher.Sinks;
import reactor.kafka.sender.KafkaSender;
import reactor.kafka.sender.SenderOptions;
import reactor.kafka.sender.SenderRecord;
import reactor.kafka.sender.internals.ProducerFactory;

/** A feed's {@link KafkaSender}. It calls {@code send} on a thread of its own, named after the client id. */
final class ReactorSender implements RecordSender {

    private static final Future<RecordMetadata> NOT_SENT =
            CompletableFuture.failedFuture(new KafkaException("The record was not sent"));

    private final String cluster;
    private final Listener listener;
    private final AtomicBoolean closed = new AtomicBoolean();
    private final Sinks.Many<List<Outgoing>> input = Sinks.many().unicast().onBackpressureBuffer();
    private final FailStopProducer producer;
    private final IntSupplier splits;
    private final IntSupplier failedLogins;
    private final KafkaSender<byte[], byte[]> sender;
    private final Disposable results;

    ReactorSender(SinkOptions options, ClusterLease lease, int batchBytes, Listener listener) {
        String clientId = options.producer().clientId();
        this.cluster = options.cluster().name();
        this.listener = listener;
        try {
            this.producer =
                    new FailStopProducer(options.producer().properties(lease.clientProperties(clientId), batchBytes));
        } catch (KafkaException e) {
            throw KafkaFailures.ofCluster(cluster, e);
        }
        this.splits = ClientMetrics.counter(producer.metrics(), "batch-split-total");
        this.failedLogins = ClientMetrics.counter(producer.metrics(), "failed-authentication-total");
        lease.track(clientId, ClientMetrics.connections(producer.metrics()));
        this.sender = KafkaSender.create(
                new ThisProducer(),
                SenderOptions.<byte[], byte[]>create(Map.of(ProducerConfig.CLIENT_ID_CONFIG, clientId))
                        .maxInFlight(Integer.MAX_VALUE)
                        .closeTimeout(Duration.ZERO));
        this.results = sender.send(
                        input.asFlux().concatMapIterable(records -> records).map(ReactorSender::toKafka))
                .subscribe(result -> listener.acknowledged(result.correlationMetadata()), listener::failed);
    }

    @Override
    public void send(List<Outgoing> records) {
        input.emitNext(records, Sinks.EmitFailureHandler.FAIL_FAST);
    }

    @Override
    public List<PartitionInfo> partitionsOf(String topic) {
        // With the interrupt pending, the producer asks for the topic's metadata and then gives up instead of waiting.
        // So one topic never holds up another, and many new topics share one metadata request.
        Thread.currentThread().interrupt();
        try {
            return producer.partitionsFor(topic);
        } catch (InterruptException unknown) {
            return List.of();
        } catch (KafkaException e) {
            if (closed.get()) {
                return List.of();
            }
            throw KafkaFailures.ofLookup(cluster, topic, e);
        } finally {
            Thread.interrupted();
        }
    }

    @Override
    public int splits() {
        return splits.getAsInt();
    }

    @Override
    public int failedLogins() {
        return failedLogins.getAsInt();
    }

    @Override
    public void close() {
        closed.set(true);
        results.dispose();
        sender.close();
    }

    private static SenderRecord<byte[], byte[], Outgoing> toKafka(Outgoing record) {
        return SenderRecord.create(
                record.topic(),
                record.partition().index(),
                null,
                record.message().key(),
                record.message().value(),
                record);
    }

    /**
     * Left to itself, a producer goes on after a failed batch, so that later records land without it. This one closes
     * inside the callback, before its network thread can take up another batch.
     */
    private final class FailStopProducer extends KafkaProducer<byte[], byte[]> {

        FailStopProducer(Map<String, Object> properties) {
            super(properties, new ByteArraySerializer(), new ByteArraySerializer());
        }

        @Override
        public Future<RecordMetadata> send(ProducerRecord<byte[], byte[]> record, Callback acknowledged) {
            var outgoing = (Outgoing) ((SenderRecord<?, ?, ?>) record).correlationMetadata();
            try {
                if (closed.get()) {
                    return NOT_SENT;
                }
                if (outgoing.isWatermark() && partitionsOf(record.topic()).size() <= record.partition()) {
                    listener.skipped(outgoing);
                    return NOT_SENT;
                }
                return super.send(record, (metadata, error) -> {
                    if (error != null) {
                        stop(outgoing, error);
                    } else if (!closed.get()) {
                        acknowledged.onCompletion(metadata, null);
                    }
                });
            } catch (RuntimeException e) {
                stop(outgoing, e);
                return NOT_SENT;
            }
        }

        private void stop(Outgoing record, Exception error) {
            if (closed.getAndSet(true)) {
                return;
            }
            try {
                close(Duration.ZERO);
            } finally {
                FeedException failure = KafkaFailures.ofSend(cluster, record.topic(), error);
                // Other errors are about a whole batch. One that is too large has been split down to this record.
                listener.failed(
                        error instanceof RecordTooLargeException && record.change() != null
                                ? failure.at(record.change().culprit())
                                : failure);
            }
        }
    }

    private final class ThisProducer extends ProducerFactory {

        @Override
        @SuppressWarnings("unchecked") // The one sender that asks is of the producer's types.
        public <K, V> Producer<K, V> createProducer(SenderOptions<K, V> options) {
            return (Producer<K, V>) producer;
        }
    }
}
