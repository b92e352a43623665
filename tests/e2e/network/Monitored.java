import java.util.Map;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** Connects to its own JMX agent, whose port is the argument, with a wrong password and then with the right one. */
public class Monitored {
    public static void main(String[] arguments) throws Exception {
        JMXServiceURL agent = new JMXServiceURL("service:jmx:rmi:///jndi/rmi://127.0.0.1:" + arguments[0] + "/jmxrmi");
        for (String password : new String[] {"wrong", "right"}) {
            Map<String, ?> settings = Map.of(JMXConnector.CREDENTIALS, new String[] {"reader", password});
            try (JMXConnector connector = JMXConnectorFactory.connect(agent, settings)) {
                ObjectName runtime = new ObjectName("java.lang:type=Runtime");
                System.out.println(connector.getMBeanServerConnection().getAttribute(runtime, "VmName"));
            } catch (SecurityException refusal) {
                System.out.println(refusal.getMessage());
            }
        }
    }
}
