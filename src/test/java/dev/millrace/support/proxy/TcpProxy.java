package dev.millrace.support.proxy;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.apache.commons.lang3.function.FailableFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A TCP proxy from one loopback port to another, which can break the link between them in several ways. */
public final class TcpProxy implements AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(TcpProxy.class);
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static final long NEVER = Long.MAX_VALUE;

    private final ServerSocket listener;
    private final Supplier<Dialogue> dialogues;
    private final Set<Link> links = ConcurrentHashMap.newKeySet();
    private final AtomicInteger accepted = new AtomicInteger();
    private final AtomicInteger cuts = new AtomicInteger();
    private final AtomicLong bytesBeforeCut = new AtomicLong(NEVER);
    private final AtomicReference<CompletableFuture<Void>> gate =
            new AtomicReference<>(CompletableFuture.completedFuture(null));
    private volatile int target;
    private volatile boolean dropping;
    private volatile Duration delay = Duration.ZERO;

    private TcpProxy(int target, Supplier<Dialogue> dialogues) throws IOException {
        this.listener = new ServerSocket(0, 1024, LOOPBACK);
        this.target = target;
        this.dialogues = dialogues;
    }

    public static TcpProxy to(int port) {
        return to(port, () -> new Dialogue() {});
    }

    /** Each connection's bytes pass through a new dialogue. */
    public static TcpProxy to(int port, Supplier<Dialogue> dialogues) {
        try {
            var proxy = new TcpProxy(port, dialogues);
            proxy.spawn(proxy::accept);
            return proxy;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** As {@code host:port}. */
    public String address() {
        return LOOPBACK.getHostAddress() + ":" + port();
    }

    /** Resets the open connections, and every new one until {@link #heal}. */
    public void drop() {
        dropping = true;
        reset();
    }

    /** A black hole: connections open and stay open, but nothing passes. What was sent arrives after {@link #heal}. */
    public void hold() {
        gate.updateAndGet(present -> present.isDone() ? new CompletableFuture<>() : present);
    }

    /** Holds each piece of traffic back for this long, in both directions, until {@link #heal}. */
    public void delay(Duration latency) {
        delay = latency;
    }

    /** Resets the open connections. New ones work. */
    public void reset() {
        links.forEach(Link::abort);
    }

    /** Passes this many more bytes from the server, then closes the one connection that carries the next. */
    public void cutAfter(long bytes) {
        bytesBeforeCut.set(bytes);
    }

    /** New connections go to this port. Open ones stay where they are. */
    public void retarget(int port) {
        target = port;
    }

    /** Ends every fault. */
    public void heal() {
        dropping = false;
        delay = Duration.ZERO;
        bytesBeforeCut.set(NEVER);
        gate.get().complete(null);
    }

    /** The clients' open connections. One that closes during a {@link #hold} counts until the link heals. */
    public int openSockets() {
        return links.size();
    }

    /** Every connection so far, dropped ones included. */
    public int acceptedSockets() {
        return accepted.get();
    }

    /** How many times {@link #cutAfter} has struck. */
    public int cuts() {
        return cuts.get();
    }

    @Override
    public void close() {
        try {
            listener.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        drop();
        gate.get().complete(null);
    }

    private void accept() {
        try {
            while (true) {
                var link = new Link(listener.accept());
                accepted.incrementAndGet();
                links.add(link);
                spawn(link::run);
            }
        } catch (IOException e) {
            if (!listener.isClosed()) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private void spawn(Runnable work) {
        var thread = new Thread(work, "proxy-" + port());
        thread.setDaemon(true);
        thread.start();
    }

    /** How many of the server's next {@code length} bytes may pass. */
    private int allowance(int length) {
        long left = bytesBeforeCut.getAndUpdate(bytes -> bytes == NEVER || bytes < length ? NEVER : bytes - length);
        return (int) Math.min(left, length);
    }

    private final class Link {

        private final Socket client;
        private final Socket server = new Socket();

        Link(Socket client) {
            this.client = client;
        }

        void run() {
            if (dropping) {
                abort();
                return;
            }
            try {
                client.setTcpNoDelay(true);
                server.setTcpNoDelay(true);
                server.connect(new InetSocketAddress(LOOPBACK, target));
            } catch (IOException serverDown) {
                abort();
                return;
            }
            Dialogue dialogue = dialogues.get();
            spawn(() -> pump(server, dialogue::fromServer, client));
            pump(client, dialogue::fromClient, server);
        }

        private void pump(Socket from, FailableFunction<InputStream, byte[], IOException> reader, Socket to) {
            try {
                while (true) {
                    byte[] bytes = reader.apply(from.getInputStream());
                    gate.get().join();
                    if (bytes.length == 0) {
                        return;
                    }
                    if (!delay.isZero()) {
                        Thread.sleep(delay.toMillis());
                    }
                    int length = from == server ? allowance(bytes.length) : bytes.length;
                    to.getOutputStream().write(bytes, 0, length);
                    if (length < bytes.length) {
                        cuts.incrementAndGet();
                        return;
                    }
                }
            } catch (IOException | InterruptedException e) {
                log.debug("A proxied connection broke", e);
                // Not even a reset crosses a black hole.
                gate.get().join();
            } finally {
                close();
            }
        }

        void abort() {
            try {
                client.setSoLinger(true, 0);
            } catch (IOException e) {
                log.debug("The connection was closed already", e);
            }
            close();
        }

        private void close() {
            try (client;
                    server) {
                links.remove(this);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
