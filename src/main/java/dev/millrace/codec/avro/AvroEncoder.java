package dev.millrace.codec.avro;

import dev.millrace.change.ErrorCode;
import dev.millrace.change.FeedException;
import dev.millrace.change.SchemaChange;
import dev.millrace.change.Table;
import dev.millrace.codec.Encoder;
import dev.millrace.codec.Message;
import dev.millrace.codec.RowEncoder;
import dev.millrace.codec.registry.SchemaRegistry;
import java.util.Optional;
import org.apache.avro.Schema;
import reactor.core.publisher.Mono;

/** Registers each table version's schemas, and makes its row encoder. */
final class AvroEncoder implements Encoder {
    private final AvroFormat format;
    private final SchemaRegistry registry;
    private final AvroOutput output = new AvroOutput();

    AvroEncoder(AvroFormat format, SchemaRegistry registry) {
        this.format = format;
        this.registry = registry;
    }

    @Override
    public Mono<RowEncoder> prepare(Table table, String topic) {
        String subject = topic.replace('.', '_');
        return Mono.defer(() -> {
                    requireKey(table);
                    var schemas = new AvroSchemas(table, format);
                    return Mono.zip(
                                    register(subject + "-key", schemas.key()),
                                    register(subject + "-value", schemas.value()))
                            .<RowEncoder>map(both -> new AvroRowEncoder(
                                    format, schemas.keyColumns(), both.getT1(), both.getT2(), output));
                })
                .subscribeOn(registry.worker())
                .onErrorMap(FeedException::of);
    }

    @Override
    public Optional<Message> ddl(SchemaChange change) {
        return format.watermarkMode() ? Optional.of(ControlRecords.ddl(change)) : Optional.empty();
    }

    @Override
    public Optional<Message> watermark(long ts) {
        return format.watermarkMode() ? Optional.of(ControlRecords.watermark(ts)) : Optional.empty();
    }

    @Override
    public Optional<FeedException> holdup() {
        return registry.holdup();
    }

    @Override
    public void close() {
        registry.close();
    }

    private Mono<AvroRowEncoder.Registered> register(String subject, Schema schema) {
        return registry.register(subject, schema).map(id -> new AvroRowEncoder.Registered(id, AvroLayout.of(schema)));
    }

    private static void requireKey(Table table) {
        if (table.handleKey().isEmpty()) {
            throw FeedException.fatal(
                    ErrorCode.TABLE_INELIGIBLE,
                    "The table %s has no primary key and no NOT NULL unique key, which Avro needs."
                            .formatted(table.name()),
                    "Exclude it with filter.rules or ignore_ineligible_table.");
        }
    }
}
