import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Random;

/** A client and a server thread exchange 50,000 messages of 256 random bytes over loopback TCP, and do nothing else. */
public class Requests {
    static final int MESSAGE_BYTES = 256;

    static void echo(ServerSocket server) {
        try (Socket socket = server.accept()) {
            socket.setTcpNoDelay(true);
            socket.getInputStream().transferTo(socket.getOutputStream());
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public static void main(String[] arguments) throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket server = new ServerSocket(0, 1, loopback);
             Socket socket = new Socket(loopback, server.getLocalPort())) {
            new Thread(() -> echo(server)).start();
            socket.setTcpNoDelay(true);
            DataInputStream replies = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
            Random random = new Random(1);
            byte[] message = new byte[MESSAGE_BYTES];
            long sum = 0;
            for (int count = 50_000 * Integer.parseInt(arguments[0]); count > 0; count--) {
                random.nextBytes(message);
                socket.getOutputStream().write(message);
                replies.readFully(message);
                sum += message[0];
            }
            System.out.println(sum);
        }
    }
}
