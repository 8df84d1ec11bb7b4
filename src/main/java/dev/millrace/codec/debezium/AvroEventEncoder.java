package dev.millrace.codec.debezium;

import dev.millrace.change.FeedException;
import dev.millrace.change.SchemaChange;
import dev.millrace.change.Table;
import dev.millrace.codec.Encoder;
import dev.millrace.codec.Message;
import dev.millrace.codec.RowEncoder;
import dev.millrace.codec.avro.ControlRecords;
import dev.millrace.codec.registry.SchemaRegistry;
import java.time.Clock;
import java.util.Optional;
import reactor.core.publisher.Mono;

/** Registers each table version's schemas, and writes its events as the Avro converter does. */
final class AvroEventEncoder implements Encoder {

    private final Dialect dialect;
    private final boolean watermarkMode;
    private final SchemaRegistry registry;
    private final Clock clock;
    private final BinaryOutput out = new BinaryOutput();

    AvroEventEncoder(Dialect dialect, boolean watermarkMode, SchemaRegistry registry, Clock clock) {
        this.dialect = dialect;
        this.watermarkMode = watermarkMode;
        this.registry = registry;
        this.clock = clock;
    }

    @Override
    public Mono<RowEncoder> prepare(Table table, String topic) {
        return Mono.fromSupplier(() -> TableSchemas.of(table, dialect))
                .<RowEncoder>flatMap(schemas -> Mono.zip(
                                schemas.isKeyed() ? register(topic + "-key", schemas.key()) : Mono.just(Frame.NONE),
                                register(topic + "-value", schemas.envelope()))
                        .map(frames -> new EventWriter(schemas, frames.getT1(), frames.getT2(), out, clock)))
                .subscribeOn(registry.worker());
    }

    @Override
    public Optional<Message> ddl(SchemaChange change) {
        return Optional.of(change).filter(unused -> watermarkMode).map(ControlRecords::ddl);
    }

    @Override
    public Optional<Message> watermark(long ts) {
        return Optional.of(ts).filter(unused -> watermarkMode).map(ControlRecords::watermark);
    }

    @Override
    public Optional<FeedException> holdup() {
        return registry.holdup();
    }

    @Override
    public void close() {
        registry.close();
    }

    private Mono<Frame> register(String subject, ConnectSchema schema) {
        return registry.register(subject, AvroMapping.toAvro(schema)).map(Frame::ofSchemaId);
    }
}
