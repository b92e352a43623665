import java.lang.management.*;
import java.util.*;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

/** ThreadMXBean on a deadlock of monitors, one of a monitor and a lock, a waiter and a bystander. */
public class ThreadBeans {
    static class First {}

    static class Second {}

    static final com.sun.management.ThreadMXBean BEAN = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    static final CountDownLatch HOLDING = new CountDownLatch(4);
    static final List<Thread> THREADS = new ArrayList<>();

    static void start(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        THREADS.add(thread);
        thread.start();
    }

    static void meet() {
        HOLDING.countDown();
        while (HOLDING.getCount() > 0)
            Thread.yield();
    }

    static void nest(Object outer, Runnable inner) {
        synchronized (outer) {
            meet();
            inner.run();
        }
    }

    static void enter(Object lock) {
        synchronized (lock) {
            throw new AssertionError();
        }
    }

    static void waitForever(Object lock) {
        synchronized (ThreadBeans.class) {
            synchronized (lock) {
                try {
                    lock.wait();
                } catch (InterruptedException e) {
                }
            }
        }
    }

    static Set<String> names(long[] ids) {
        Set<String> names = new TreeSet<>();
        for (ThreadInfo info : BEAN.getThreadInfo(ids))
            names.add(info.getThreadName());
        return names;
    }

    /** Each exit from the monitor ends the other thread's timed wait. */
    static void contend() throws InterruptedException {
        int[] count = {0};
        Runnable turns = () -> {
            for (int i = 0; i < 200; i++)
                synchronized (count) {
                    Thread.yield();
                    for (int step = 0; step < 3; step++)
                        count[0]++;
                }
        };
        Thread other = new Thread(turns);
        other.start();
        turns.run();
        other.join();
        System.out.println(count[0]);
    }

    public static void main(String[] arguments) throws Exception {
        System.out.println(BEAN.findDeadlockedThreads());
        BEAN.setThreadContentionMonitoringEnabled(true);
        contend();
        long started = BEAN.getTotalStartedThreadCount();
        Object a = new First(), b = new Second(), c = new int[0], d = new long[0];
        ReentrantLock lock = new ReentrantLock();
        start("a then b", () -> nest(a, () -> enter(b)));
        start("b then a", () -> nest(b, () -> enter(a)));
        start("c then lock", () -> nest(c, lock::lock));
        start("lock then c", () -> {
            lock.lock();
            meet();
            enter(c);
        });
        start("waiter", () -> waitForever(d));
        HOLDING.await();
        start("bystander", () -> enter(a));
        for (Thread thread : THREADS)
            while (thread.getState() == Thread.State.RUNNABLE || BEAN.getThreadInfo(thread.getId(), 1).getStackTrace()[0]
                    .getMethodName().matches("(?!enter|park|wait).*"))
                Thread.sleep(1);
        Thread.sleep(20);

        System.out.println(names(BEAN.findMonitorDeadlockedThreads()) + " " + names(BEAN.findDeadlockedThreads()));
        long[] ids = THREADS.stream().mapToLong(Thread::getId).toArray();
        for (ThreadInfo info : BEAN.getThreadInfo(ids, true, true)) {
            System.out.println(info.getThreadName() + " " + info.getThreadState() + " on " + info.getLockInfo().getClassName()
                    + " of " + info.getLockOwnerName() + " " + (info.getBlockedTime() + info.getWaitedTime() >= 10));
            for (MonitorInfo monitor : info.getLockedMonitors())
                System.out.println("  " + monitor.getClassName() + " in " + monitor.getLockedStackFrame().getMethodName());
            for (LockInfo held : info.getLockedSynchronizers())
                System.out.println("  " + held.getClassName() + " " + lock.isLocked());
        }
        System.out.println(BEAN.getThreadInfo(1 << 30) + " " + BEAN.getThreadCpuTime(1 << 30));
        System.out.println(BEAN.getTotalStartedThreadCount() - started + " "
                + (BEAN.dumpAllThreads(false, false).length == BEAN.getThreadCount()) + " "
                + (BEAN.getPeakThreadCount() >= BEAN.getThreadCount()));

        long time = BEAN.getCurrentThreadCpuTime(), bytes = BEAN.getCurrentThreadAllocatedBytes();
        byte[] megabyte = new byte[1 << 20];
        System.out.println((BEAN.getCurrentThreadAllocatedBytes() - bytes) / megabyte.length + " "
                + (BEAN.getCurrentThreadCpuTime() > time));
    }
}
