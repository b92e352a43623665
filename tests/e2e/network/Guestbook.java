// Tomcat serves whoever calls, on a port of the loopback interface that it prints, until standard input ends.
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.LogManager;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;

@SuppressWarnings("serial")
public class Guestbook extends HttpServlet {
    final AtomicInteger guests = new AtomicInteger();

    @Override
    protected void doPost(HttpServletRequest request, HttpServletResponse response) throws IOException {
        String entry = guests.incrementAndGet() + " " + request.getReader().readLine() + " from port "
            + request.getRemotePort() + " in session " + request.getSession().getId();
        System.out.println(entry);
        response.getWriter().print(entry);
    }

    public static void main(String[] args) throws Exception {
        LogManager.getLogManager().reset();
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir("base");
        Connector connector = new Connector();
        connector.setProperty("address", "127.0.0.1");
        connector.setPort(0);
        tomcat.setConnector(connector);
        Tomcat.addServlet(tomcat.addContext("", null), "guestbook", new Guestbook()).addMapping("/sign");
        tomcat.start();
        System.out.println(connector.getLocalPort());
        System.in.readAllBytes();
        tomcat.stop();
        tomcat.destroy();
    }
}
