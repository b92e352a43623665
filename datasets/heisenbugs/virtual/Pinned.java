import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.ReentrantLock;

/** Virtual threads wait for a lock inside synchronized, which on JDK 21 pins their carriers. If the lock is then
 *  handed to one that is unmounted, nothing can run it. buggy: with two carriers, all wait for ever; JDK 25 does not
 *  pin. fixed: the lock is taken outside any monitor. */
public class Pinned {
    static final ReentrantLock REPORTER = new ReentrantLock(true);

    static void report() {
        REPORTER.lock();
        try { Thread.yield(); } finally { REPORTER.unlock(); }
    }

    public static void main(String[] args) throws Exception {
        boolean fixed = args[0].equals("fixed");
        try (ExecutorService pool = Executors.newVirtualThreadPerTaskExecutor()) {
            pool.execute(Pinned::report);
            for (int i = 0; i < 2; i++)
                pool.execute(() -> {
                    if (fixed) report();
                    else synchronized (new Object()) { report(); }
                });
        }
        System.out.println("ok");
    }
}
