// The JDK's HTTP client calls its HTTP server, in the clear and over TLS. The key store is in the working directory.
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.File;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.KeyStore;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSession;
import javax.net.ssl.TrustManagerFactory;

public class Https {
    static SSLContext context(char[] password) throws Exception {
        KeyStore store = KeyStore.getInstance(new File("keys"), password);
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(store, password);
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }

    static void call(HttpClient client, String scheme, HttpServer server) throws Exception {
        server.createContext("/reverse", exchange -> {
            byte[] reply = new StringBuilder(new String(exchange.getRequestBody().readAllBytes())).reverse()
                .toString().getBytes();
            exchange.sendResponseHeaders(200, reply.length);
            exchange.getResponseBody().write(reply);
            exchange.close();
        });
        server.start();
        URI target = URI.create(scheme + "://localhost:" + server.getAddress().getPort() + "/reverse");
        HttpRequest request = HttpRequest.newBuilder(target).POST(HttpRequest.BodyPublishers.ofString("drawer")).build();
        HttpResponse<String> response = client.send(request, HttpResponse.BodyHandlers.ofString());
        System.out.println(response.statusCode() + " " + response.body() + " "
            + response.sslSession().map(SSLSession::getProtocol).orElse("plain"));
        server.stop(0);
    }

    public static void main(String[] args) throws Exception {
        SSLContext context = context(args[0].toCharArray());
        HttpClient client = HttpClient.newBuilder().sslContext(context).proxy(HttpClient.Builder.NO_PROXY).build();
        InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getByName("localhost"), 0);
        call(client, "http", HttpServer.create(anyPort, 0));
        HttpsServer secure = HttpsServer.create(anyPort, 0);
        secure.setHttpsConfigurator(new HttpsConfigurator(context));
        call(client, "https", secure);
    }
}
