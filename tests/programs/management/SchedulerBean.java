// jdk: 25+
// options: -Djdk.virtualThreadScheduler.parallelism=1
import java.lang.management.ManagementFactory;
import java.util.concurrent.atomic.AtomicInteger;
import jdk.management.VirtualThreadSchedulerMXBean;

/** The scheduler's bean counts mounted and queued virtual threads, and adds carriers. */
public class SchedulerBean {
    static final AtomicInteger RUNNING = new AtomicInteger();
    static volatile boolean done;

    static void spin() {
        RUNNING.incrementAndGet();
        while (!done) Thread.onSpinWait();
    }

    static void show(VirtualThreadSchedulerMXBean bean, int running) throws InterruptedException {
        while (RUNNING.get() < running) Thread.sleep(1);
        System.out.println(bean.getParallelism() + " " + bean.getPoolSize() + " " + bean.getMountedVirtualThreadCount()
                + " " + bean.getQueuedVirtualThreadCount());
    }

    public static void main(String[] args) throws InterruptedException {
        var bean = ManagementFactory.getPlatformMXBean(VirtualThreadSchedulerMXBean.class);
        Thread.startVirtualThread(SchedulerBean::spin);
        show(bean, 1);
        Thread.startVirtualThread(SchedulerBean::spin);
        show(bean, 1);
        bean.setParallelism(2);
        Thread.startVirtualThread(SchedulerBean::spin);
        show(bean, 2);
        done = true;
    }
}
