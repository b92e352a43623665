import com.sun.net.httpserver.HttpServer;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Without arguments, an HTTP service on loopback that prints its port, and serves until its input ends. With a port and
 * a number of seconds, its clients: they warm it up for that long, and print the requests a second of as long again.
 */
public class Service {
    static final int CLIENTS = 8;

    static void serve() throws IOException {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        Map<String, Integer> visits = new ConcurrentHashMap<>();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            String customer = exchange.getRequestURI().getQuery().split("=")[1];
            int count = visits.merge(customer, 1, Integer::sum);
            byte[] body = IntStream.range(0, 20)
                    .mapToObj(i -> String.format("{\"customer\": \"%s\", \"order\": %d}", customer, count + i))
                    .collect(Collectors.joining(", ", "[", "]")).getBytes(StandardCharsets.UTF_8);
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        server.setExecutor(Executors.newFixedThreadPool(4));
        server.start();
        System.out.println(server.getAddress().getPort());
        System.in.read();
    }

    static void ask(int port, AtomicLong answers) {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            InputStream replies = new BufferedInputStream(socket.getInputStream());
            for (int i = 0; ; i++, answers.incrementAndGet()) {
                socket.getOutputStream().write(("GET /orders?customer=c" + i % 1000 + " HTTP/1.1\r\n\r\n").getBytes());
                for (int next; (next = replies.read()) != ']'; )
                    if (next < 0) throw new IOException("the service has closed the connection");
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public static void main(String[] arguments) throws Exception {
        if (arguments.length == 0) {
            serve();
        } else {
            AtomicLong answers = new AtomicLong();
            int port = Integer.parseInt(arguments[0]), seconds = Integer.parseInt(arguments[1]);
            Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
                failure.printStackTrace();
                System.exit(1);
            });
            for (int i = 0; i < CLIENTS; i++) new Thread(() -> ask(port, answers)).start();
            Thread.sleep(1000L * seconds);
            long before = answers.get();
            Thread.sleep(1000L * seconds);
            System.out.println((answers.get() - before) / seconds);
        }
        System.exit(0);
    }
}
