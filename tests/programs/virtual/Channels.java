// jdk: 21+
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Blocking sockets on virtual threads, which the library serves with its pollers and timers. */
public class Channels {
    static int ask(ServerSocket server, int question) throws IOException {
        try (Socket socket = new Socket(server.getInetAddress(), server.getLocalPort())) {
            socket.setSoTimeout(5);
            try {
                return socket.getInputStream().read();
            } catch (SocketTimeoutException expected) {
                socket.setSoTimeout(0);
            }
            socket.getOutputStream().write(question);
            return socket.getInputStream().read();
        }
    }

    static Void answer(Socket accepted) throws IOException {
        try (Socket socket = accepted) {
            socket.getOutputStream().write(2 * socket.getInputStream().read());
        }
        return null;
    }

    public static void main(String[] args) throws Exception {
        try (ServerSocket server = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
             var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            Future<String> accepting = threads.submit(() -> {
                try {
                    while (true) {
                        Socket socket = server.accept();
                        threads.submit(() -> answer(socket));
                    }
                } catch (IOException e) {
                    return e.getClass().getName();
                }
            });
            List<Future<Integer>> answers = new ArrayList<>();
            for (int i = 0; i < 50; i++) {
                int question = i;
                answers.add(threads.submit(() -> ask(server, question)));
            }
            for (Future<Integer> answer : answers) {
                System.out.println(answer.get());
            }
            stop(server);
            System.out.println(accepting.get());
        }
    }

    static void stop(ServerSocket server) throws IOException {
        server.close();
    }
}
