package dev.millrace.source.mysql;

import dev.millrace.change.Batch;
import dev.millrace.change.FeedException;
import dev.millrace.change.Position;
import dev.millrace.config.FeedConfig;
import dev.millrace.config.InvalidInputException;
import dev.millrace.config.Parameters;
import dev.millrace.config.Problem;
import dev.millrace.config.Secrets;
import dev.millrace.pipeline.FeedThreads;
import dev.millrace.pipeline.SourceConnector;
import dev.millrace.pipeline.SourceContext;
import dev.millrace.pipeline.SpillSpace;
import dev.millrace.pipeline.StartPoint;
import dev.millrace.pipeline.TableSelection;
import dev.millrace.source.mysql.position.BinlogPosition;
import dev.millrace.source.mysql.wire.Connections;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.function.IntConsumer;
import org.apache.commons.lang3.Strings;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.stereotype.Component;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The source for {@code mysql://} and {@code mariadb://}. Either scheme reads either server. */
@Component
public final class MySqlSource implements SourceConnector {

    private static final Duration READ_DEADLINE = Duration.ofSeconds(10);
    private static final Duration INSPECTION_LIMIT = Duration.ofMillis(9500);

    private final Secrets secrets;
    private final SpillSpace spillSpace;
    private final Duration readDeadline;

    @Autowired
    public MySqlSource(Secrets secrets, SpillSpace spillSpace) {
        this(secrets, spillSpace, READ_DEADLINE);
    }

    MySqlSource(Secrets secrets, SpillSpace spillSpace, Duration readDeadline) {
        this.secrets = secrets;
        this.spillSpace = spillSpace;
        this.readDeadline = readDeadline;
    }

    @Override
    public Set<String> schemes() {
        return Set.of("mysql", "mariadb");
    }

    @Override
    public Mono<Inspection> inspect(FeedConfig config, StartPoint start, TableSelection selection) {
        return Mono.defer(() -> {
            var parameters = new Parameters(config.source());
            SourceSettings settings = SourceSettings.read(config.source(), parameters);
            Inspection ofUri = finish(parameters);
            if (ofUri.problems().stream().anyMatch(MySqlSource::forbidsLogin)) {
                return Mono.just(ofUri);
            }
            Connections connections = connections(config, settings, change -> {});
            var inspector = new Inspector(config, start, selection, connections, ofUri);
            return FeedThreads.call(config.id(), "inspect", inspector::run)
                    .timeout(INSPECTION_LIMIT, Mono.fromSupplier(inspector::outOfTime))
                    .doFinally(signal -> connections.close());
        });
    }

    @Override
    public Flux<Batch> read(SourceContext context) {
        FeedConfig config = context.config();
        return Flux.<Batch>create(batches -> {
                    var parameters = new Parameters(config.source());
                    SourceSettings settings = SourceSettings.read(config.source(), parameters);
                    parameters.finish();
                    Connections connections = connections(config, settings, context::countConnection);
                    var reader = new BinlogReader(context, connections, settings.readerId(), spillSpace, batches::next);
                    Disposable thread = FeedThreads.call(config.id(), "binlog", Executors.callable(reader::run))
                            .subscribe(null, batches::error, batches::complete);
                    batches.onDispose(() -> {
                        thread.dispose();
                        connections.close();
                    });
                })
                .onErrorMap(new Failures(config.source())::classify);
    }

    @Override
    public boolean isBefore(Position position, Position other) {
        try {
            return BinlogPosition.of(position)
                    .delivered()
                    .isBefore(BinlogPosition.of(other).delivered());
        } catch (FeedException unreadable) {
            // Overwriting is the remedy for a position of another release or kind of source.
            return false;
        }
    }

    private Connections connections(FeedConfig config, SourceSettings settings, IntConsumer counter) {
        return new Connections(config.id(), () -> settings.database().login(secrets), readDeadline, counter);
    }

    private static Inspection finish(Parameters parameters) {
        try {
            return new Inspection(List.of(), parameters.finish(), List.of(), null);
        } catch (InvalidInputException e) {
            return new Inspection(e.problems(), List.of(), List.of(), null);
        }
    }

    /** Other checks go on beside a bad parameter, unless the password would then travel with less care than meant. */
    private static boolean forbidsLogin(Problem problem) {
        return !problem.message().startsWith("The parameter")
                || Strings.CI.containsAny(problem.message() + problem.remedy(), "ssl", "tls");
    }
}
