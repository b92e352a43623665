import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Correct, and small: what the benchmark counts trials a second on. */
public class LockedCounter {
    static int count;

    public static void main(String[] args) throws Exception {
        Lock lock = new ReentrantLock();
        Runnable add = () -> {
            for (int i = 0; i < 3; i++) {
                lock.lock();
                try {
                    count++;
                } finally {
                    lock.unlock();
                }
            }
        };
        Thread a = new Thread(add), b = new Thread(add);
        a.start();
        b.start();
        a.join();
        b.join();
        if (count != 6) throw new IllegalStateException("count is " + count);
    }
}
