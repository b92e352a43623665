// What the network's programs share. They talk only to sockets of their own, on the loopback interface.
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;

class Loopback {
    static final InetAddress HOST = InetAddress.getLoopbackAddress();
    static final InetSocketAddress ANY_PORT = new InetSocketAddress(HOST, 0);

    interface Action {
        Object run() throws Exception;
    }

    static String outcome(Action action) {
        try {
            return String.valueOf(action.run());
        } catch (Exception e) {
            return e.toString();
        }
    }

    static void show(String label, Action action) {
        System.out.println(label + ": " + outcome(action));
    }

    /** The two ends of a new connection. */
    static SocketChannel[] pair() throws IOException {
        try (ServerSocketChannel listener = ServerSocketChannel.open().bind(ANY_PORT)) {
            return new SocketChannel[] {SocketChannel.open(listener.getLocalAddress()), listener.accept()};
        }
    }

    static ByteBuffer bytes(String text) {
        return ByteBuffer.wrap(text.getBytes(StandardCharsets.UTF_8));
    }

    static String text(ByteBuffer filled) {
        return StandardCharsets.UTF_8.decode(filled.flip()).toString();
    }
}
