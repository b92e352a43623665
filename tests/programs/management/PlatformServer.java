// options: -Dcolour=blue -Xss2m
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.*;
import javax.management.*;

/** Every attribute of every platform bean can be read, as a monitoring agent does. */
public class PlatformServer {
    public static void main(String[] arguments) throws Exception {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        int read = 0;
        for (ObjectName name : server.queryNames(new ObjectName("java.*:*"), null)) {
            for (MBeanAttributeInfo attribute : server.getMBeanInfo(name).getAttributes()) {
                try {
                    server.getAttribute(name, attribute.getName());
                    read++;
                } catch (RuntimeMBeanException e) {
                    if (!(e.getCause() instanceof UnsupportedOperationException))
                        throw e;
                }
            }
        }
        System.out.println(read > 100);

        RuntimeMXBean runtime = ManagementFactory.getRuntimeMXBean();
        System.out.println(runtime.getInputArguments().stream().filter(word -> !word.startsWith("-XX")).toList());
        System.out.println(runtime.getStartTime() <= System.currentTimeMillis() && runtime.getUptime() > 0);
        System.out.println(ManagementFactory.getClassLoadingMXBean().getLoadedClassCount() > 500);
        var system = (com.sun.management.UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        System.out.println(system.getTotalMemorySize() + " " + (system.getOpenFileDescriptorCount() >= 3) + " "
                + (system.getCpuLoad() <= 1));
        HotSpotDiagnosticMXBean flags = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        for (String flag : new String[] {"UseCompressedOops", "ObjectAlignmentInBytes", "ThreadStackSize"})
            System.out.println(flags.getVMOption(flag).getValue());
        if (Runtime.version().feature() >= 25)
            System.out.println(flags.getVMOption("UseCompactObjectHeaders").getValue());
        try {
            flags.getVMOption("NoSuchFlag");
        } catch (IllegalArgumentException e) {
            System.out.println(e.getMessage());
        }
    }
}
