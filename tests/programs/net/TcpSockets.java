// Socket and ServerSocket: a transfer larger than the kernel's buffers, half-closing, timeouts, and failures.
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.zip.CRC32;

public class TcpSockets extends Loopback {
    static Socket connect(ServerSocket listener) throws IOException {
        return new Socket(HOST, listener.getLocalPort());
    }

    static void transfer(ServerSocket listener) throws Exception {
        byte[] data = new byte[600_000];
        for (int i = 0; i < data.length; i += 97)
            data[i] = (byte) i;
        try (Socket client = connect(listener); Socket server = listener.accept()) {
            client.setSendBufferSize(8192);
            show("ends agree", () -> client.getLocalSocketAddress().equals(server.getRemoteSocketAddress())
                && server.getLocalSocketAddress().equals(client.getRemoteSocketAddress()));
            Thread sender = new Thread(() -> outcome(() -> {
                client.getOutputStream().write(data);
                client.shutdownOutput();
                return null;
            }));
            sender.start();
            byte[] received = server.getInputStream().readAllBytes();
            sender.join();
            CRC32 sum = new CRC32();
            sum.update(received);
            show("received", () -> received.length + " " + sum.getValue());

            client.setSoTimeout(20);
            show("silent peer", () -> client.getInputStream().read());
            client.setSoTimeout(0);
            client.setOOBInline(true);
            server.getOutputStream().write(new byte[] {1, 2, 3});
            show("first", () -> client.getInputStream().read());
            show("available", () -> client.getInputStream().available());
            server.sendUrgentData(4);
            show("with urgent byte", () -> Arrays.toString(client.getInputStream().readNBytes(3)));
        }
    }

    static void reset(ServerSocket listener) throws Exception {
        try (Socket client = connect(listener)) {
            Socket server = listener.accept();
            server.setSoLinger(true, 0);
            server.close();
            show("read after reset", () -> client.getInputStream().read());
            show("write after reset", () -> {
                client.getOutputStream().write(1);
                return "written";
            });
        }
    }

    static void options() throws Exception {
        try (Socket socket = new Socket()) {
            socket.setReceiveBufferSize(20000);
            socket.setSendBufferSize(30000);
            socket.setTcpNoDelay(true);
            socket.setKeepAlive(true);
            socket.setTrafficClass(0x11);
            show("linger", socket::getSoLinger);
            socket.setSoLinger(true, 7);
            show("options", () -> Arrays.asList(socket.getReceiveBufferSize(), socket.getSendBufferSize(),
                socket.getTcpNoDelay(), socket.getKeepAlive(), socket.getTrafficClass(), socket.getSoLinger(),
                socket.getReuseAddress(), socket.getOOBInline()));
        }
    }

    public static void main(String[] args) throws Exception {
        try (ServerSocket listener = new ServerSocket(0, 5, HOST); Socket deaf = new Socket()) {
            transfer(listener);
            reset(listener);
            listener.setSoTimeout(20);
            show("nobody calls", listener::accept);
            show("port in use", () -> new ServerSocket(listener.getLocalPort(), 5, HOST));
            deaf.bind(ANY_PORT);
            show("refused", () -> new Socket(HOST, deaf.getLocalPort()));
            show("refused, with a timeout", () -> {
                new Socket().connect(deaf.getLocalSocketAddress(), 60_000);
                return "connected";
            });
        }
        options();
    }
}
