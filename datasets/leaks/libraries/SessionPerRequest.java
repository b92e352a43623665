import jakarta.servlet.http.*;
import java.net.URI;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;

/** A servlet opens a session for clients that keep no cookie. All the code between it and the store is Tomcat's. */
public class SessionPerRequest {
    public static void main(String[] args) throws Exception {
        java.util.logging.LogManager.getLogManager().reset();
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir("tomcat-base");
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "shop", new HttpServlet() {
            @Override protected void service(HttpServletRequest request, HttpServletResponse response) {
                request.getSession(true); // the line
            }
        });
        context.addServletMappingDecoded("/*", "shop");
        tomcat.start();
        URI address = URI.create("http://127.0.0.1:" + tomcat.getConnector().getLocalPort() + "/");
        for (int i = 0; i < 2500; i++) address.toURL().openStream().close();
        System.exit(0);
    }
}
