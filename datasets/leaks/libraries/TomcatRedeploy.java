import jakarta.servlet.*;
import java.io.InputStream;
import java.nio.file.*;
import java.util.logging.*;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;

/** An application adds a handler to the root logger whenever it is deployed. The list of handlers pins its loaders. */
public class TomcatRedeploy {
    public static final class Audit extends Handler implements ServletContextListener {
        static final byte[] TEMPLATES = new byte[100_000];
        @Override public void contextInitialized(ServletContextEvent event) {
            Logger.getLogger("").addHandler(this); // the line
        }
        @Override public void publish(LogRecord entry) {}
        @Override public void flush() {}
        @Override public void close() {}
    }

    public static void main(String[] args) throws Exception {
        LogManager.getLogManager().reset();
        Path classes = Files.createDirectories(Path.of("application/WEB-INF/classes"));
        try (InputStream code = TomcatRedeploy.class.getResourceAsStream("TomcatRedeploy$Audit.class")) {
            Files.write(classes.resolve("TomcatRedeploy$Audit.class"), code.readAllBytes());
        }
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir("tomcat-base");
        Context context = tomcat.addContext("", Path.of("application").toAbsolutePath().toString());
        tomcat.start();
        for (int i = 0; i < 60; i++) {
            context.stop();
            context.addApplicationListener("TomcatRedeploy$Audit");
            context.start();
        }
        System.exit(0);
    }
}
