// jdk: 21+
// options: -Djdk.virtualThreadScheduler.parallelism=3
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

/** ThreadMXBean knows no virtual thread, but tells what one does to its carrier and to those who wait for it. */
public class Carriers {
    static final ThreadMXBean BEAN = ManagementFactory.getThreadMXBean();
    static volatile boolean spinning, done;

    static Thread platform(Runnable code) {
        return Thread.ofPlatform().daemon().name("platform").start(code);
    }

    static void await(Thread thread, Thread.State state) {
        while (thread.getState() != state) Thread.yield();
    }

    static void show(String label, ThreadInfo info) {
        String owner = info.getLockOwnerName();
        System.out.println(label + ": " + info.getThreadState() + " on "
                + (info.getLockInfo() == null ? null : info.getLockInfo().getClassName()) + " of "
                + (owner == null ? null : owner.replaceAll("\\d", "")));
    }

    static void spin(Object monitor, ReentrantLock lock) {
        lock.lock();
        synchronized (monitor) {
            System.out.println("own time: " + BEAN.getCurrentThreadCpuTime());
            spinning = true;
            while (!done) Thread.onSpinWait();
        }
        lock.unlock();
    }

    static Runnable crossing(Object first, Object second, CountDownLatch both) {
        return () -> {
            synchronized (first) {
                both.countDown();
                while (both.getCount() > 0) Thread.onSpinWait();
                synchronized (second) {
                    System.out.println("no deadlock");
                }
            }
        };
    }

    public static void main(String[] args) throws InterruptedException {
        Object monitor = new Object();
        ReentrantLock lock = new ReentrantLock();
        Thread virtual = Thread.ofVirtual().name("virtual").start(() -> spin(monitor, lock));
        while (!spinning) Thread.yield();
        long id = virtual.threadId();
        System.out.println(BEAN.getThreadInfo(id) + " " + BEAN.getThreadCpuTime(id) + " "
                + Arrays.stream(BEAN.getAllThreadIds()).anyMatch(each -> each == id));
        for (ThreadInfo info : BEAN.dumpAllThreads(true, true)) {
            if (info.getThreadId() == id || info.getLockOwnerId() == id) {
                show(info.getThreadName().replaceAll("\\d", ""), info);
                System.out.println(info.getLockedMonitors().length + " "
                        + Arrays.stream(info.getStackTrace()).anyMatch(frame -> frame.getMethodName().equals("spin")));
            }
        }
        Thread blocked = platform(() -> { synchronized (monitor) {} }), parked = platform(lock::lock);
        await(blocked, Thread.State.BLOCKED);
        await(parked, Thread.State.WAITING);
        show("blocked", BEAN.getThreadInfo(blocked.threadId(), 1));
        show("parked", BEAN.getThreadInfo(parked.threadId(), 1));
        done = true;
        virtual.join();

        Object left = new Object(), right = new Object();
        CountDownLatch both = new CountDownLatch(2);
        Thread one = Thread.startVirtualThread(crossing(left, right, both));
        Thread other = platform(crossing(right, left, both));
        await(one, Thread.State.BLOCKED);
        await(other, Thread.State.BLOCKED);
        System.out.println("deadlocked: " + Arrays.toString(BEAN.findMonitorDeadlockedThreads()));
    }
}
