package dev.millrace.codec.debezium;

import dev.millrace.change.Origin;
import dev.millrace.change.TableName;
import dev.millrace.codec.BoundedCache;
import dev.millrace.codec.Decoded;
import dev.millrace.codec.Decoder;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Reads Debezium's JSON and TiCDC's flavour of it, each record with or without a schema section. */
final class JsonEventDecoder implements Decoder {

    private final BoundedCache<Version, Shape> shapes = new BoundedCache<>();
    private final InferredShapes inferred = new InferredShapes();

    private record Version(TableName name, ByteBuffer schema, List<String> key) {}

    @Override
    public Mono<Decoded> decode(Origin record) {
        return Mono.fromSupplier(() -> decode(record.key(), record.value()))
                .onErrorMap(error -> Decoder.undecodable(record, error));
    }

    private Decoded decode(byte @Nullable [] key, byte @Nullable [] value) {
        JsonRecord event = value == null ? null : JsonRecord.parse(value);
        if (event == null || event.payload().isNull()) {
            return new Decoded.Nothing();
        }
        return Events.read(event.payload(), name -> shape(name, event, keyFields(key)));
    }

    private Shape shape(TableName name, JsonRecord event, List<String> key) {
        if (!event.schema().hasRemaining()) {
            return inferred.of(name, event.payload(), key);
        }
        Shape known = shapes.get(new Version(name, event.schema(), key));
        return known != null
                ? known
                : shapes.put(
                        new Version(name, ByteBuffer.wrap(event.schemaBytes()), key),
                        Shape.ofEnvelope(name, event.parseSchema(), key),
                        event.schema().remaining());
    }

    private static List<String> keyFields(byte @Nullable [] key) {
        return key == null || key.length == 0
                ? List.of()
                : List.copyOf(JsonRecord.parse(key).payload().propertyNames());
    }
}
