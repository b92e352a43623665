import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** An HTTP server with a virtual thread for each request answers only once 1,000 connections are waiting. */
public class Connections {
    static final int COUNT = 1000;

    static boolean get(InetSocketAddress server, int number) throws IOException {
        try (Socket socket = new Socket(server.getAddress(), server.getPort())) {
            socket.getOutputStream().write(("GET /" + number + " HTTP/1.0\r\n\r\n").getBytes());
            return new String(socket.getInputStream().readAllBytes()).endsWith("/" + number + " true");
        }
    }

    public static void main(String[] args) throws Exception {
        CountDownLatch all = new CountDownLatch(COUNT);
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), COUNT);
        server.createContext("/", exchange -> {
            all.countDown();
            try (exchange) {
                all.await();
                byte[] body = (exchange.getRequestURI() + " " + Thread.currentThread().isVirtual()).getBytes();
                exchange.sendResponseHeaders(200, body.length);
                exchange.getResponseBody().write(body);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        });
        int right = 0;
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            server.setExecutor(threads);
            server.start();
            List<Future<Boolean>> answers = new ArrayList<>();
            for (int i = 0; i < COUNT; i++) {
                int number = i;
                answers.add(threads.submit(() -> get(server.getAddress(), number)));
            }
            for (Future<Boolean> answer : answers) {
                right += answer.get() ? 1 : 0;
            }
            server.stop(0);
        }
        System.out.println(right);
    }
}
