// jdk: 21+
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/** Virtual and platform threads enter, wait on and notify the same monitors. */
public class Monitors {
    interface Body {
        void run() throws InterruptedException;
    }

    static final Object monitor = new Object();
    static final Queue<Integer> queue = new ArrayDeque<>();
    static long total;

    static Thread start(boolean isVirtual, Body body) {
        return (isVirtual ? Thread.ofVirtual() : Thread.ofPlatform()).start(() -> {
            try {
                body.run();
            } catch (InterruptedException e) {
                System.out.println("interrupted; the flag is " + Thread.currentThread().isInterrupted());
            }
        });
    }

    static synchronized void put(int item) throws InterruptedException {
        while (queue.size() == 2) {
            Monitors.class.wait();
        }
        queue.add(item);
        Thread.yield();
        Monitors.class.notifyAll();
    }

    static synchronized void take() throws InterruptedException {
        synchronized (Monitors.class) {
            while (queue.isEmpty()) {
                Monitors.class.wait(5);
            }
        }
        total += queue.remove();
        Monitors.class.notifyAll();
    }

    static void exchange() throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            int first = i * 100;
            threads.add(start(i % 3 != 0, () -> {
                for (int item = first; item < first + 40; item++) {
                    put(item);
                }
            }));
            threads.add(start(i % 3 != 1, () -> {
                for (int count = 0; count < 40; count++) {
                    take();
                }
            }));
        }
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println("total " + total);
    }

    static Thread startWaiting(long millis) throws InterruptedException {
        Thread thread = start(true, () -> {
            synchronized (monitor) {
                try {
                    monitor.wait(millis);
                    System.out.println("returned; the flag is " + Thread.interrupted());
                } finally {
                    System.out.println("holds it: " + Thread.holdsLock(monitor));
                }
            }
        });
        Life.await(thread, millis == 0 ? Thread.State.WAITING : Thread.State.TIMED_WAITING);
        return thread;
    }

    public static void main(String[] args) throws Exception {
        exchange();

        Thread thread;
        synchronized (monitor) {
            thread = start(true, () -> {
                synchronized (monitor) {
                    System.out.println("entered");
                }
            });
            Life.await(thread, Thread.State.BLOCKED);
            System.out.println("blocked in " + thread.getStackTrace()[0].getClassName());
        }
        thread.join();

        for (long millis : new long[] {0, 100_000, Long.MAX_VALUE}) {
            thread = startWaiting(millis);
            synchronized (monitor) {
                monitor.notify();
                Life.await(thread, Thread.State.BLOCKED);
                thread.interrupt();
            }
            thread.join();

            thread = startWaiting(millis);
            synchronized (monitor) {
                thread.interrupt();
                Life.await(thread, Thread.State.BLOCKED);
            }
            thread.join();
        }
    }
}
