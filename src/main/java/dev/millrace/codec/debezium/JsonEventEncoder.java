package dev.millrace.codec.debezium;

import dev.millrace.change.SchemaChange;
import dev.millrace.change.Table;
import dev.millrace.codec.Encoder;
import dev.millrace.codec.Message;
import dev.millrace.codec.RowEncoder;
import java.time.Clock;
import java.util.Optional;
import reactor.core.publisher.Mono;

/** Writes events as the JSON converter does. */
final class JsonEventEncoder implements Encoder {

    private final Dialect dialect;
    private final boolean schemas;
    private final Clock clock;
    private final JsonOutput out = new JsonOutput();
    private final Notices notices;

    JsonEventEncoder(Dialect dialect, boolean schemas, Clock clock) {
        this.dialect = dialect;
        this.schemas = schemas;
        this.clock = clock;
        this.notices = new Notices(dialect.events(), this::frame, clock);
    }

    @Override
    public Mono<RowEncoder> prepare(Table table, String topic) {
        return Mono.fromSupplier(() -> {
            var described = TableSchemas.of(table, dialect);
            return new EventWriter(described, frame(described.key()), frame(described.envelope()), out, clock);
        });
    }

    @Override
    public Optional<Message> ddl(SchemaChange change) {
        return dialect.events().extension() ? Optional.of(notices.ddl(change)) : Optional.empty();
    }

    @Override
    public Optional<Message> watermark(long ts) {
        return dialect.events().extension() ? Optional.of(notices.watermark(ts)) : Optional.empty();
    }

    private Frame frame(ConnectSchema schema) {
        return schemas ? SchemaSection.frame(schema) : Frame.NONE;
    }
}
