import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;

/** A million virtual threads are parked at once. */
public class Million {
    public static void main(String[] args) throws InterruptedException {
        int count = 1_000_000;
        CountDownLatch arrived = new CountDownLatch(count), gate = new CountDownLatch(1);
        AtomicLong sum = new AtomicLong();
        Thread[] threads = new Thread[count];
        for (int i = 0; i < count; i++) {
            long number = i;
            threads[i] = Thread.startVirtualThread(() -> {
                arrived.countDown();
                try {
                    gate.await();
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
                sum.addAndGet(number);
            });
        }
        arrived.await();
        gate.countDown();
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println(sum);
    }
}
