import java.io.*;
import java.net.*;
import javax.servlet.http.*;
import org.eclipse.jetty.server.*;
import org.eclipse.jetty.servlet.*;

/** A servlet keeps the user's name in a field, which all requests share. */
public class JettySharedField {
    static boolean buggy;

    public static class Greeter extends HttpServlet {
        String user;

        @Override protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            String name = request.getParameter("user");
            user = name;
            response.setContentType("text/plain");
            response.getWriter().print(buggy ? user : name);
        }
    }

    static void ask(int port, String user) {
        try (InputStream in = new URL("http://127.0.0.1:" + port + "/?user=" + user).openStream()) {
            String answer = new String(in.readAllBytes());
            if (!answer.equals(user)) throw new AssertionError(user + " got " + answer);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static void main(String[] args) throws Exception {
        buggy = args[0].equals("buggy");
        Server server = new Server(new InetSocketAddress("127.0.0.1", 0));
        ServletContextHandler handler = new ServletContextHandler();
        handler.addServlet(new ServletHolder(new Greeter()), "/*");
        server.setHandler(handler);
        server.start();
        int port = ((ServerConnector) server.getConnectors()[0]).getLocalPort();
        Thread ann = new Thread(() -> ask(port, "ann")), bob = new Thread(() -> ask(port, "bob"));
        ann.start();
        bob.start();
        ann.join();
        bob.join();
        server.stop();
    }
}
