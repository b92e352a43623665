// jdk: 21+
// options: -Djdk.virtualThreadScheduler.parallelism=1 -Djdk.virtualThreadScheduler.maxPoolSize=1
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** With one carrier, whether a second thread can run shows whether the first is pinned. */
public class Pinning {
    static final Object monitor = new Object();
    static final ReentrantLock lock = new ReentrantLock();
    static volatile boolean isReleased;

    static void park() {
        while (!isReleased) {
            LockSupport.park();
        }
    }

    static class Initialiser {
        static {
            park();
        }
    }

    static synchronized void parkInMethod() {
        park();
    }

    static void check(String label, Runnable parks) throws InterruptedException {
        isReleased = false;
        Thread first = Thread.startVirtualThread(parks);
        Life.await(first, Thread.State.WAITING);
        boolean isPinned = first.toString().contains("@");
        Thread second = Thread.startVirtualThread(() -> { });
        if (isPinned) {
            System.out.println(label + " pins: " + !second.join(java.time.Duration.ofMillis(30)));
        } else {
            second.join();
            System.out.println(label + " does not pin");
        }
        isReleased = true;
        LockSupport.unpark(first);
        first.join();
        second.join();
    }

    public static void main(String[] args) throws Exception {
        check("nothing", Pinning::park);
        check("a block", () -> {
            synchronized (monitor) {
                park();
            }
        });
        check("a method", Pinning::parkInMethod);
        check("a lock", () -> {
            lock.lock();
            park();
            lock.unlock();
        });
        check("an initialiser", () -> new Initialiser());
    }
}
