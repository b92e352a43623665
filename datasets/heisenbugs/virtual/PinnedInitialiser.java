import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;

/** A class's initialiser logs, and the log has a lock. A virtual thread that runs an initialiser, or waits for one,
 *  pins its carrier, on JDK 25 too. buggy: with two carriers, both are pinned while the lock's owner is unmounted.
 *  fixed: the class is initialised before the threads start. */
public class PinnedInitialiser {
    static final ReentrantLock LOG = new ReentrantLock(true);

    static void log() {
        LOG.lock();
        try { Thread.yield(); } finally { LOG.unlock(); }
    }

    static class Settings {
        static { log(); }
        static void read() { }
    }

    public static void main(String[] args) throws Exception {
        if (args[0].equals("fixed")) Settings.read();
        List<Thread> threads = new ArrayList<>();
        for (String name : List.of("first request", "second request"))
            threads.add(Thread.ofVirtual().name(name).start(Settings::read));
        threads.add(Thread.ofVirtual().name("heartbeat").start(PinnedInitialiser::log));
        for (Thread thread : threads) thread.join();
        System.out.println("ok");
    }
}
