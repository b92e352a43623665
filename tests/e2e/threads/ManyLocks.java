import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/** More threads hold monitors at once, and more monitors are waited on, than an object's header can number. */
public class ManyLocks {
    static final int COUNT = 70_000;

    public static void main(String[] args) throws Exception {
        CountDownLatch arrived = new CountDownLatch(COUNT);
        AtomicInteger owners = new AtomicInteger();
        boolean[][] flags = new boolean[COUNT][1];
        Thread[] threads = new Thread[COUNT];
        for (int i = 0; i < COUNT; i++) {
            boolean[] own = flags[i], other = flags[(i + 65_536) % COUNT];
            threads[i] = Thread.startVirtualThread(() -> {
                synchronized (own) {
                    arrived.countDown();
                    try {
                        while (!own[0]) {
                            own.wait();
                        }
                    } catch (InterruptedException e) {
                        throw new AssertionError(e);
                    }
                    owners.addAndGet(Thread.holdsLock(own) && !Thread.holdsLock(other) ? 1 : 0);
                }
            });
        }
        arrived.await();
        for (boolean[] flag : flags) {
            synchronized (flag) {
                flag[0] = true;
                flag.notify();
            }
        }
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println(owners);
    }
}
