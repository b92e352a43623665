import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Without arguments it prints a port, and echoes what comes. With a port and a text it sends the text there. */
public final class Echo {
    public static void main(String[] arguments) throws IOException {
        InetAddress host = InetAddress.getLoopbackAddress();
        if (arguments.length == 0) {
            try (ServerSocket server = new ServerSocket(0, 1, host)) {
                System.out.println(server.getLocalPort());
                try (Socket socket = server.accept()) {
                    socket.getInputStream().transferTo(socket.getOutputStream());
                }
            }
            return;
        }
        try (Socket socket = new Socket(host, Integer.parseInt(arguments[0]))) {
            socket.getOutputStream().write(arguments[1].getBytes());
            socket.shutdownOutput();
            socket.getInputStream().readAllBytes();
        }
    }
}
