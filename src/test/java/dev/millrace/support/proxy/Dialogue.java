package dev.millrace.support.proxy;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/**
 * Reads what one connection's two ends say, and returns the bytes to pass on: none at the end of the stream. By
 * default they are passed on as they come.
 */
public interface Dialogue {

    default byte[] fromClient(InputStream client) throws IOException {
        return chunk(client);
    }

    default byte[] fromServer(InputStream server) throws IOException {
        return chunk(server);
    }

    private static byte[] chunk(InputStream in) throws IOException {
        byte[] buffer = new byte[16 * 1024];
        return Arrays.copyOf(buffer, Math.max(0, in.read(buffer)));
    }
}
