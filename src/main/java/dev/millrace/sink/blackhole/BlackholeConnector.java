package dev.millrace.sink.blackhole;

import dev.millrace.change.Batch;
import dev.millrace.change.Table;
import dev.millrace.config.FeedConfig;
import dev.millrace.pipeline.Sink;
import dev.millrace.pipeline.SinkConnector;
import dev.millrace.pipeline.SinkContext;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;

/** {@code blackhole://}: acknowledges every batch at once. */
@Component
public final class BlackholeConnector implements SinkConnector {

    @Override
    public Set<String> schemes() {
        return Set.of("blackhole");
    }

    @Override
    public Mono<Inspection> inspect(FeedConfig config, Mono<List<Table>> tables) {
        List<String> warnings = config.sink().parameters().isEmpty()
                ? List.of()
                : List.of("sink_uri: A blackhole writes nothing, so its parameters have no effect.");
        return Mono.just(new Inspection(List.of(), warnings, Map.of()));
    }

    @Override
    public Sink open(SinkContext context) {
        return new Sink() {
            @Override
            public Mono<Void> write(Batch batch) {
                return Mono.empty();
            }

            @Override
            public Mono<Void> close() {
                return Mono.empty();
            }
        };
    }
}
