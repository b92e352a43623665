import jakarta.servlet.ServletContext;
import jakarta.servlet.http.*;
import java.io.*;
import java.net.*;
import java.nio.file.Files;
import java.util.*;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.LogManager;
import org.apache.catalina.Context;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.modeler.Registry;

/** The first request puts a cart into the servlet context. Two first requests put in one each. */
public class TomcatLazyCart {
    static class Shop extends HttpServlet {
        @SuppressWarnings("unchecked")
        @Override protected void doGet(HttpServletRequest request, HttpServletResponse response) {
            ServletContext context = getServletContext();
            List<String> cart = (List<String>) context.getAttribute("cart");
            if (cart == null) context.setAttribute("cart", cart = new CopyOnWriteArrayList<>());
            cart.add(request.getParameter("item"));
        }
    }

    static void buy(int port, String item) {
        try (InputStream in = new URL("http://127.0.0.1:" + port + "/?item=" + item).openStream()) {
            in.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static void main(String[] args) throws Exception {
        LogManager.getLogManager().reset();
        Registry.disableRegistry();
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir(Files.createTempDirectory("tomcat").toString());
        Connector connector = new Connector();
        connector.setProperty("address", "127.0.0.1");
        connector.setPort(0);
        tomcat.setConnector(connector);
        Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "shop", new Shop()).addMapping("/*");
        tomcat.start();
        if (args[0].equals("fixed")) context.getServletContext().setAttribute("cart", new CopyOnWriteArrayList<>());
        int port = connector.getLocalPort();
        Thread tea = new Thread(() -> buy(port, "tea")), milk = new Thread(() -> buy(port, "milk"));
        tea.start();
        milk.start();
        tea.join();
        milk.join();
        List<?> cart = (List<?>) context.getServletContext().getAttribute("cart");
        if (cart.size() != 2) throw new AssertionError("the cart has only " + cart);
        System.exit(0);
    }
}
