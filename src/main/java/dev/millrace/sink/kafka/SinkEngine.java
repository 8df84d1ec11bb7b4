package dev.millrace.sink.kafka;

import dev.millrace.change.FeedException;
import dev.millrace.codec.Encoder;
import dev.millrace.codec.FormatContext;
import dev.millrace.kafka.Pulse;
import dev.millrace.pipeline.SinkContext;
import dev.millrace.pipeline.TopicLedger;
import dev.millrace.pipeline.TopicStatus;
import dev.millrace.route.Router;
import dev.millrace.route.TableFilter;
import java.util.List;
import java.util.Optional;
import reactor.core.Disposable;
import reactor.core.Disposables;

/** The parts of one open sink, wired together. All but {@link #holdup} and {@link #topics} runs on the loop. */
final class SinkEngine {

    private final SinkLoop loop;
    private final SinkContext context;
    private final ClusterLink cluster;
    private final Encoder encoder;
    private final Window window;
    private final Outlet outlet;
    private final Destinations destinations;
    private final Dispatcher dispatcher;
    private final Watermarks watermarks;
    private final Watchman watchman;
    private final Disposable.Composite inputs = Disposables.composite();
    private boolean started;
    private volatile long storedTs;
    private volatile Optional<FeedException> holdup = Optional.empty();
    private volatile List<TopicStatus> topics = List.of();

    SinkEngine(SinkLoop loop, SinkContext context, SinkOptions options, ClusterLink cluster, FormatContext formats) {
        Router router = options.router(context.config());
        TableFilter selection = TableFilter.of(context.config().replica().filter());
        this.loop = loop;
        this.context = context;
        this.cluster = cluster;
        this.encoder = options.format().encoder(formats);
        this.window = new Window(context.budget(), options.producer().compresses());
        this.outlet = new Outlet(loop, window, cluster.producers(), this::pump);
        this.destinations = new Destinations(
                options, loop, cluster.admin(), context.topics(), cluster.reservation(), outlet, this::pump);
        this.dispatcher = new Dispatcher(
                loop, router, selection, encoder, options.format().traits().ddlToAllPartitions(), destinations, outlet);
        this.watermarks =
                new Watermarks(loop, options.watermarkInterval(), () -> storedTs, encoder, destinations, outlet);
        this.watchman = new Watchman(loop, options, destinations, outlet);
    }

    void start() {
        inputs.add(context.stored().subscribe(checkpoint -> storedTs = checkpoint.ts(), loop::fail));
        inputs.add(context.topics().load().subscribe(known -> loop.run(() -> start(known)), loop::fail));
        watermarks.start();
        look();
    }

    void accept(PendingWrite write) {
        dispatcher.accept(write);
        pump();
    }

    void finish(Runnable done) {
        if (started) {
            watermarks.finish(done);
        } else {
            loop.after(Watchman.INTERVAL, () -> finish(done));
        }
    }

    Optional<FeedException> holdup() {
        return holdup;
    }

    List<TopicStatus> topics() {
        return topics;
    }

    /** Cancels the input, and then closes the producer, which blocks. */
    void close() {
        inputs.dispose();
        watermarks.close();
        destinations.close();
        publishTopics();
        try {
            outlet.close();
        } finally {
            encoder.close();
        }
    }

    private void start(List<TopicLedger.Entry> known) {
        started = true;
        destinations.start(known, dispatcher::routes);
        pump();
    }

    private void pump() {
        if (started) {
            dispatcher.pump();
        }
    }

    private void look() {
        Pulse pulse = cluster.pulse().get();
        if (pulse.failure() != null && !pulse.failure().isRetriable()) {
            throw pulse.failure();
        }
        window.resize();
        holdup = started ? watchman.look(pulse).or(encoder::holdup) : Optional.of(TopicFailures.store());
        publishTopics();
        loop.after(Watchman.INTERVAL, this::look);
    }

    private void publishTopics() {
        topics = destinations.all().stream().map(Destination::status).toList();
    }
}
