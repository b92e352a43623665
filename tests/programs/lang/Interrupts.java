import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** An interrupt before and during each way of blocking, and time-outs that must not end early. */
public class Interrupts {
    static final long LONG = 600_000;

    static void interrupt(String name, Thread.State state, Show.Action block) throws InterruptedException {
        Show.Action report = () -> {
            Show.action(name, block);
            System.out.println(Thread.interrupted() + " " + Thread.interrupted());
        };
        Show.start(name, () -> { Thread.currentThread().interrupt(); report.run(); }).join();
        Thread thread = Show.start(name, report);
        Show.await(thread, state);
        thread.interrupt();
        thread.join();
    }

    static void lasts(String name, Show.Action block) throws Throwable {
        long start = System.nanoTime();
        block.run();
        System.out.println(name + " " + (System.nanoTime() - start >= TimeUnit.MILLISECONDS.toNanos(5)));
    }

    public static void main(String[] args) throws Throwable {
        Object lock = new Object();
        Thread main = Thread.currentThread();
        interrupt("sleep", Thread.State.TIMED_WAITING, () -> Thread.sleep(Long.MAX_VALUE));
        interrupt("wait", Thread.State.WAITING, () -> { synchronized (lock) { lock.wait(); } });
        interrupt("timed wait", Thread.State.TIMED_WAITING, () -> {
            synchronized (lock) { lock.wait(Long.MAX_VALUE); }
        });
        interrupt("join", Thread.State.WAITING, main::join);
        interrupt("park", Thread.State.WAITING, () -> {
            while (!Thread.currentThread().isInterrupted())
                LockSupport.park();
        });
        interrupt("park until", Thread.State.TIMED_WAITING, () -> {
            while (!Thread.currentThread().isInterrupted()) LockSupport.parkUntil(Long.MAX_VALUE);
        });

        Thread blocked;
        synchronized (lock) {
            blocked = Show.start("blocked", () -> {
                synchronized (lock) { System.out.println(Thread.interrupted()); }
            });
            Show.await(blocked, Thread.State.BLOCKED);
            blocked.interrupt();
            Thread.sleep(2);
            System.out.println(blocked.getState());
        }
        blocked.join();

        LockSupport.unpark(main);
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(LONG));
        LockSupport.parkUntil(1);
        LockSupport.parkNanos(-1);
        main.interrupt();
        Show.action("sleep for no time", () -> Thread.sleep(0));
        Show.action("negative sleep", () -> Thread.sleep(-1));
        lasts("sleep", () -> Thread.sleep(5));
        lasts("wait", () -> { synchronized (lock) { lock.wait(5); } });
        lasts("join", () -> main.join(5));
    }
}
