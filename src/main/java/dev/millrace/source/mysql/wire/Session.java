package dev.millrace.source.mysql.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import com.github.shyiko.mysql.binlog.network.protocol.GreetingPacket;
import com.github.shyiko.mysql.binlog.network.protocol.PacketChannel;
import com.github.shyiko.mysql.binlog.network.protocol.command.Command;
import com.github.shyiko.mysql.binlog.network.protocol.command.QueryCommand;
import dev.millrace.jdbc.Login;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One connection, which answers queries until it is asked for the binlog. So what a reader learns of a server holds
 * for the very server that it then reads, whatever stands behind the address.
 *
 * <p>The binlog library does the login and encodes the commands. Its client class is not used: it swallows a
 * listener's exceptions, and cannot say when a read would wait.
 */
public final class Session implements AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(Session.class);

    private static final byte COM_QUIT = 1;
    private static final Duration LOGIN_DEADLINE = Duration.ofSeconds(5);
    private static final int QUERY_BUFFER_BYTES = 8 * 1024;
    private static final int NULL = 0xFB;
    private static final int MAX_END_MESSAGE = 8;

    private final Socket socket;
    private final Runnable onClose;
    private final PacketChannel channel;
    private final boolean mariaDb;
    private final InputStream decrypted;
    private final PacketInput answers;
    private boolean streaming;

    Session(Socket socket, Login login, Runnable onClose) throws IOException {
        this.socket = socket;
        this.onClose = onClose;
        socket.connect(
                new InetSocketAddress(login.host().name(), login.host().port()), (int) LOGIN_DEADLINE.toMillis());
        socket.setTcpNoDelay(true);
        readDeadline(LOGIN_DEADLINE);
        this.channel = new PacketChannel(socket);
        var handshake = new Handshake(socket, channel, login);
        GreetingPacket greeting = handshake.greeting();
        this.mariaDb = greeting.getServerVersion().contains("MariaDB");
        this.decrypted = handshake.answer(greeting);
        this.answers = new PacketInput(decrypted, QUERY_BUFFER_BYTES);
    }

    public boolean isMariaDb() {
        return mariaDb;
    }

    /** How long the server may stay silent. It is set on the socket beneath TLS, so it holds there too. */
    public void readDeadline(Duration deadline) throws IOException {
        socket.setSoTimeout((int) deadline.toMillis());
    }

    /** The rows of a statement in ASCII, with NULL as the empty string. */
    public List<List<String>> query(String sql) throws IOException {
        channel.write(new QueryCommand(sql));
        var rows = new ArrayList<List<String>>();
        int columns = answers.next();
        if (columns == PacketInput.OK) {
            return rows;
        }
        for (int definitionsAndEnd = 0; definitionsAndEnd <= columns; definitionsAndEnd++) {
            answers.next();
        }
        while (true) {
            int first = answers.next();
            byte[] rest = answers.readAllBytes();
            if (first == PacketInput.END && rest.length < MAX_END_MESSAGE) {
                return rows;
            }
            byte[] message = new byte[rest.length + 1];
            message[0] = (byte) first;
            System.arraycopy(rest, 0, message, 1, rest.length);
            rows.add(row(new ByteArrayInputStream(message), columns));
        }
    }

    /** The one value of a query. */
    public String value(String sql) throws IOException {
        return query(sql).get(0).get(0);
    }

    /** Sends the last command of this session, and returns the bytes of its endless answer. */
    InputStream stream(Command command, ReadListener listener) throws IOException {
        streaming = true;
        channel.write(command);
        InputStream encrypted = socket.getInputStream();
        return new FilterInputStream(decrypted) {
            @Override
            public int read(byte[] target, int offset, int length) throws IOException {
                listener.beforeRead(in.available() == 0 && encrypted.available() == 0);
                int count = in.read(target, offset, length);
                if (count > 0) {
                    listener.received();
                }
                return count;
            }
        };
    }

    /** Takes leave, or the server would count and log an aborted connection. One that sends its log no longer listens. */
    @Override
    public void close() {
        try {
            if (!streaming && !socket.isClosed()) {
                channel.write(() -> new byte[] {COM_QUIT});
            }
        } catch (IOException e) {
            log.debug("The connection broke before it was closed", e);
        } finally {
            onClose.run();
        }
    }

    private static List<String> row(ByteArrayInputStream message, int columns) throws IOException {
        var values = new ArrayList<String>(columns);
        for (int column = 0; column < columns; column++) {
            if (message.peek() == NULL) {
                message.skipNBytes(1);
                values.add("");
            } else {
                values.add(new String(message.readNBytes(message.readPackedInteger()), UTF_8));
            }
        }
        return values;
    }
}
