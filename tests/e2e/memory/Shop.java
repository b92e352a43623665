import jakarta.servlet.http.*;
import java.io.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.logging.LogManager;
import org.apache.catalina.Context;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;

/** A Tomcat application with a large, bounded cache and a slow leak. It prints its port, and serves until its input ends. */
public class Shop {
    static final class Catalogue {
        final Map<Integer, String> pages = new ConcurrentHashMap<>();
        String page(int item) { return pages.computeIfAbsent(item, key -> ("<li>item " + key).repeat(2000)); }
    }

    static final class Checkout {
        final Map<String, String> pending = new ConcurrentHashMap<>();
        void pay(String order, boolean declined) {
            pending.put(order, order.repeat(30));
            if (declined) return;
            pending.remove(order);
        }
    }

    static final class Front extends HttpServlet {
        private static final long serialVersionUID = 1;
        final transient Catalogue catalogue = new Catalogue();
        final transient Checkout checkout = new Checkout();
        @Override protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            int order = Integer.parseInt(request.getParameter("order"));
            checkout.pay("order-" + order, order % 10 == 0);
            response.getWriter().write(catalogue.page(order % 500), 0, 500);
        }
    }

    public static void main(String[] args) throws Exception {
        LogManager.getLogManager().reset();
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir(".");
        Connector connector = new Connector();
        connector.setProperty("address", "127.0.0.1");
        connector.setPort(0);
        tomcat.setConnector(connector);
        Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "front", new Front()).addMapping("/*");
        tomcat.start();
        System.out.println(connector.getLocalPort());
        System.in.readAllBytes();
        System.exit(0);
    }
}
