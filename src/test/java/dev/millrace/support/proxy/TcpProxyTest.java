package dev.millrace.support.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TcpProxyTest {

    private final ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    private final TcpProxy proxy = TcpProxy.to(listener.getLocalPort());
    private final Socket client = new Socket(InetAddress.getLoopbackAddress(), proxy.port());
    private final Socket server = listener.accept();

    TcpProxyTest() throws IOException {}

    @AfterEach
    void close() throws IOException {
        try (listener;
                client;
                server) {
            proxy.close();
        }
    }

    @Test
    void heldBytesArriveOnlyAfterHealing() throws IOException {
        proxy.hold();
        server.getOutputStream().write(7);
        client.setSoTimeout(200);
        assertThatThrownBy(client.getInputStream()::read).isInstanceOf(SocketTimeoutException.class);

        proxy.heal();
        client.setSoTimeout(60_000);
        assertThat(client.getInputStream().read()).isEqualTo(7);
    }

    @Test
    void aCutComesAfterExactlyTheGivenBytes() throws IOException {
        proxy.cutAfter(3);
        server.getOutputStream().write(new byte[] {1, 2, 3, 4, 5});

        assertThat(client.getInputStream().readAllBytes()).containsExactly(1, 2, 3);
        assertThat(proxy.cuts()).isEqualTo(1);
    }

    @Test
    void aDroppedLinkResetsItsConnections() throws IOException {
        assertThat(proxy.openSockets()).isEqualTo(1);
        proxy.drop();

        assertThatThrownBy(client.getInputStream()::read).isInstanceOf(SocketException.class);
        await().until(() -> proxy.openSockets() == 0);
    }
}
