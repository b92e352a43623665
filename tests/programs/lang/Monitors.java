import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** Mutual exclusion, reentry, release on a throw, wait and notify. */
public class Monitors {
    static final Object LOCK = new Object();
    static int count;

    static synchronized void increment() {
        int seen = count;
        if (seen % 500 == 0) Thread.yield();
        count = seen + 1;
    }

    synchronized void reenter(int depth) throws InterruptedException {
        if (depth > 0) reenter(depth - 1);
        wait(0, 1);
        throw new IllegalStateException("held: " + Thread.holdsLock(this));
    }

    static void handOver() throws InterruptedException {
        ArrayDeque<Integer> slot = new ArrayDeque<>();
        Thread producer = Show.start("producer", () -> {
            for (int i = 0; i < 300; i++) {
                synchronized (slot) {
                    while (!slot.isEmpty()) slot.wait();
                    slot.add(i);
                    slot.notifyAll();
                }
            }
        });
        long digest = 0;
        for (int i = 0; i < 300; i++) {
            synchronized (slot) {
                while (slot.isEmpty()) slot.wait();
                digest = digest * 31 + slot.remove();
                slot.notify();
            }
        }
        producer.join();
        System.out.println(digest);
    }

    public static void main(String[] args) throws Exception {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            threads.add(Show.start("counter", () -> { for (int step = 0; step < 20_000; step++) increment(); }));
        }
        for (Thread thread : threads) thread.join();
        System.out.println(count);

        Monitors monitor = new Monitors();
        Show.action("reentry", () -> monitor.reenter(300));
        System.out.println(Thread.holdsLock(monitor));
        Show.action("wait", LOCK::wait);
        Show.action("notify", LOCK::notify);
        Show.action("notifyAll", LOCK::notifyAll);
        Show.action("negative wait", () -> { synchronized (LOCK) { LOCK.wait(-1); } });
        Show.action("holdsLock", () -> Thread.holdsLock(null));
        Show.action("null", () -> { synchronized (args.length > 0 ? LOCK : null) { count++; } });

        int hash = LOCK.hashCode();
        Thread waiter;
        synchronized (LOCK) {
            waiter = Show.start("waiter", () -> {
                synchronized (LOCK) {
                    synchronized (LOCK) { LOCK.wait(); }
                    System.out.println("still held: " + Thread.holdsLock(LOCK));
                }
            });
            Show.await(waiter, Thread.State.BLOCKED);
            System.gc();
        }
        Show.await(waiter, Thread.State.WAITING);
        System.gc();
        synchronized (LOCK) {
            LOCK.notify();
            Show.await(waiter, Thread.State.BLOCKED);
            System.out.println("same hash: " + (hash == LOCK.hashCode()));
        }
        waiter.join();
        handOver();
    }
}
