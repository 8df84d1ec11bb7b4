package dev.millrace.codec.debezium;

import dev.millrace.change.FeedException;
import dev.millrace.change.Origin;
import dev.millrace.change.TableName;
import dev.millrace.codec.BoundedCache;
import dev.millrace.codec.Decoded;
import dev.millrace.codec.Decoder;
import dev.millrace.codec.avro.AvroInput;
import dev.millrace.codec.avro.ControlRecords;
import dev.millrace.codec.registry.SchemaRegistry;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Reads each of Debezium's Avro records by the schemas that its own ids name. */
final class AvroEventDecoder implements Decoder {

    private static final int COLUMN_WEIGHT = 256;

    private final SchemaRegistry registry;
    private final BoundedCache<Integer, Known> schemas = new BoundedCache<>();
    private final BoundedCache<Version, Shape> shapes = new BoundedCache<>();

    private record Known(Schema avro, ConnectSchema connect) {}

    private record Version(TableName name, int schemaId, List<String> key) {}

    AvroEventDecoder(SchemaRegistry registry) {
        this.registry = registry;
    }

    @Override
    public Mono<Decoded> decode(Origin record) {
        return Mono.defer(() -> decode(record.key(), record.value()))
                .onErrorMap(error -> Decoder.undecodable(record, error));
    }

    @Override
    public Optional<FeedException> holdup() {
        return registry.holdup();
    }

    @Override
    public void close() {
        registry.close();
    }

    private Mono<Decoded> decode(byte @Nullable [] key, byte @Nullable [] value) {
        if (value == null) {
            return Mono.just(new Decoded.Nothing());
        }
        return Mono.justOrEmpty(ControlRecords.read(value))
                .switchIfEmpty(Mono.zip(keyFields(key), schemaOf(value))
                        .flatMap(both -> Mono.fromCallable(() -> read(both.getT1(), both.getT2(), value))));
    }

    private Decoded read(List<String> key, Known schema, byte[] value) throws IOException {
        int id = AvroInput.schemaId(value);
        return Events.read(AvroTree.read(schema.avro(), value), name -> {
            var version = new Version(name, id, key);
            Shape known = shapes.get(version);
            if (known != null) {
                return known;
            }
            Shape shape = Shape.ofEnvelope(name, schema.connect(), key);
            return shapes.put(
                    version,
                    shape,
                    (long) COLUMN_WEIGHT * shape.table().columns().size());
        });
    }

    private Mono<List<String>> keyFields(byte @Nullable [] key) {
        return key == null || key.length == 0
                ? Mono.just(List.of())
                : schemaOf(key).map(schema -> schema.connect().fieldNames());
    }

    private Mono<Known> schemaOf(byte[] framed) {
        return Mono.fromCallable(() -> AvroInput.schemaId(framed)).flatMap(id -> {
            Known known = schemas.get(id);
            return known != null
                    ? Mono.just(known)
                    : registry.schema(id).map(avro -> {
                        ConnectSchema connect = AvroMapping.toConnect(avro);
                        return schemas.put(
                                id, new Known(avro, connect), connect.toString().length());
                    });
        });
    }
}
