import com.sun.net.httpserver.*;
import java.io.IOException;
import java.net.*;
import java.util.*;

/** No leak: the cache is bounded at 20 MB, in a smaller heap. It prints its port, and needs a client. */
public class CacheServer {
    static final Map<Integer, byte[]> CACHE = new LinkedHashMap<>(16, 0.75f, true) {
        @Override protected boolean removeEldestEntry(Map.Entry<Integer, byte[]> eldest) { return size() > 200; }
    };
    static int requests;

    static void handle(HttpExchange exchange) throws IOException {
        exchange.getRequestBody().readAllBytes();
        try {
            CACHE.put(requests++, new byte[100_000]); // the line
        } catch (OutOfMemoryError e) {
            Runtime.getRuntime().halt(3);
        }
        exchange.sendResponseHeaders(200, -1);
        exchange.close();
    }

    public static void main(String[] args) throws IOException {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext("/", CacheServer::handle);
        server.start();
        System.out.println(server.getAddress().getPort());
    }
}
