import java.lang.management.ManagementFactory;
import javax.management.*;

/** Each client registers a bean under a new name, and closing it does not unregister the bean. */
public class BeanPerClient {
    public interface ClientMBean {
        int getSent();
    }

    public static final class Client implements ClientMBean {
        final byte[] window = new byte[16_000];
        @Override public int getSent() { return window[0]; }
    }

    static void connect(int id) throws JMException {
        ObjectName name = new ObjectName("clients:id=".concat(Integer.toString(id)));
        ManagementFactory.getPlatformMBeanServer().registerMBean(new Client(), name); // the line
    }

    public static void main(String[] args) throws JMException {
        for (int id = 0; ; id++) connect(id);
    }
}
