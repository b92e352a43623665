import jakarta.servlet.http.*;
import java.io.*;
import java.net.Socket;
import java.nio.file.*;
import java.util.*;
import java.util.logging.LogManager;
import org.apache.catalina.Context;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.modeler.Registry;

/** Tomcat opens a session with a cart for each request of a client in the same process, and ends old ones at random. */
public class Main {
    static final int SESSIONS = 1_200, REQUESTS = 4_000;

    record Item(String name, int[] prices) {}

    static class Shop extends HttpServlet {
        final HttpSession[] open = new HttpSession[SESSIONS];
        final Random random = new Random(1);
        int served;

        @Override protected synchronized void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            List<Item> cart = new ArrayList<>();
            for (int i = 0; i < 200; i++) cart.add(new Item(request.getRequestURI().concat("/item"), new int[90]));
            int place = served < SESSIONS ? served++ : random.nextInt(SESSIONS);
            if (open[place] != null) open[place].invalidate();
            (open[place] = request.getSession()).setAttribute("cart", cart);
            response.getWriter().print("done\n");
        }
    }

    public static void main(String[] args) throws Exception {
        LogManager.getLogManager().reset();
        Registry.disableRegistry();
        Path dir = Files.createTempDirectory("tomcat");
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir(dir.toString());
        Connector connector = new Connector();
        connector.setProperty("address", "127.0.0.1");
        connector.setProperty("maxKeepAliveRequests", "-1");
        connector.setPort(0);
        tomcat.setConnector(connector);
        Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "shop", new Shop()).addMapping("/*");
        tomcat.start();
        try (Socket socket = new Socket("127.0.0.1", connector.getLocalPort())) {
            BufferedReader replies = new BufferedReader(new InputStreamReader(socket.getInputStream()));
            for (int i = 0; i < REQUESTS; i++) {
                socket.getOutputStream().write(("GET /" + i + " HTTP/1.1\r\nHost: shop\r\n\r\n").getBytes());
                while (!replies.readLine().equals("done")) continue;
            }
            System.out.println(context.getManager().getActiveSessions() + " sessions");
        } finally {
            tomcat.stop();
            tomcat.destroy();
            Files.walk(dir).sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
        }
    }
}
