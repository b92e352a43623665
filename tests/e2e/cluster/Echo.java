import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** A server answers so many requests of a client in the same process, in two writes each, and keeps the latest. */
public class Echo {
    static final Object[][] kept = new Object[100][];

    static void serve(ServerSocket server) {
        try (Socket socket = server.accept()) {
            socket.setTcpNoDelay(true);
            for (int count = 0; socket.getInputStream().read() >= 0; count++) {
                Object[] work = kept[count % kept.length] = new Object[1000];
                for (int i = 0; i < work.length; i++) work[i] = new int[2];
                socket.getOutputStream().write(1);
                socket.getOutputStream().write(2);
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public static void main(String[] arguments) throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket server = new ServerSocket(0, 1, loopback); Socket socket = new Socket(loopback, server.getLocalPort())) {
            new Thread(() -> serve(server)).start();
            socket.setTcpNoDelay(true);
            for (int count = Integer.parseInt(arguments[0]); count > 0; count--) {
                socket.getOutputStream().write(0);
                socket.getInputStream().readNBytes(2);
            }
            socket.shutdownOutput();
            socket.getInputStream().read();
        }
    }
}
