// options: -Xmx64m -Xms64m
import com.sun.management.GarbageCollectionNotificationInfo;
import java.lang.management.*;
import java.util.*;
import java.util.concurrent.*;
import javax.management.*;
import javax.management.openmbean.CompositeData;

/** Pools and collectors have the serial collector's names, and tell their listeners. */
public class MemoryBeans {
    static byte[] kept;

    static BlockingQueue<Notification> listenTo(Object bean) {
        BlockingQueue<Notification> queue = new LinkedBlockingQueue<>();
        ((NotificationEmitter) bean).addNotificationListener((notification, unused) -> queue.add(notification), null, null);
        return queue;
    }

    public static void main(String[] arguments) throws Exception {
        Map<String, MemoryPoolMXBean> pools = new TreeMap<>();
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans())
            if (pool.getType() == MemoryType.HEAP || pool.getName().equals("Metaspace"))
                pools.put(pool.getName(), pool);
        pools.forEach((name, pool) -> System.out.println(name + new TreeSet<>(List.of(pool.getMemoryManagerNames()))
                + pool.isUsageThresholdSupported() + " " + pool.isCollectionUsageThresholdSupported() + " "
                + pool.getUsage().getMax() + " " + (pool.getPeakUsage().getUsed() >= 0)));
        System.out.println(ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getInit());

        var full = (com.sun.management.GarbageCollectorMXBean) ManagementFactory.getGarbageCollectorMXBeans().get(1);
        System.out.println(full.getName() + " " + full.getCollectionCount() + " " + full.getLastGcInfo());
        BlockingQueue<Notification> pauses = listenTo(full), alarms = listenTo(ManagementFactory.getMemoryMXBean());
        MemoryPoolMXBean tenured = pools.get("Tenured Gen");
        tenured.setCollectionUsageThreshold(8 << 20);
        kept = new byte[8 << 20];
        System.gc();
        var pause = GarbageCollectionNotificationInfo.from((CompositeData) pauses.take().getUserData());
        System.out.println(pause.getGcName() + ", " + pause.getGcAction() + ", " + pause.getGcCause() + ", "
                + pause.getGcInfo().getId() + " " + full.getLastGcInfo().getId() + " " + full.getCollectionCount() + " "
                + (pause.getGcInfo().getMemoryUsageAfterGc().get("Tenured Gen").getUsed() > kept.length));
        System.out.println(full.getLastGcInfo().get("GcThreadCount") + " " + pause.getGcInfo().get("GcThreadCount"));
        System.out.println(alarms.take().getType() + " " + tenured.getCollectionUsageThresholdCount());
    }
}
