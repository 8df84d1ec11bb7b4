package dev.millrace.sink.sql;

import dev.millrace.change.Table;
import dev.millrace.config.FeedConfig;
import dev.millrace.config.InvalidInputException;
import dev.millrace.config.Secrets;
import dev.millrace.pipeline.Sink;
import dev.millrace.pipeline.SinkConnector;
import dev.millrace.pipeline.SinkContext;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Mono;

/** {@code postgres://}, {@code mysql://} and {@code mariadb://} as a feed's sink. */
@Component
public final class SqlConnector implements SinkConnector {

    private final Secrets secrets;

    public SqlConnector(Secrets secrets) {
        this.secrets = secrets;
    }

    @Override
    public Set<String> schemes() {
        return Stream.of(Engine.values())
                .flatMap(engine -> engine.schemes().stream())
                .collect(Collectors.toSet());
    }

    @Override
    public Mono<Inspection> inspect(FeedConfig config, Mono<List<Table>> tables) {
        return Mono.defer(() -> new SinkCheck(SqlSettings.read(config), secrets).run(tables));
    }

    @Override
    public Sink open(SinkContext context) {
        try {
            return SqlSink.start(SqlSettings.read(context.config()), secrets, context);
        } catch (InvalidInputException e) {
            throw e.toFailure();
        }
    }
}
