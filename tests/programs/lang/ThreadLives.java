import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** A thread from its birth to its end, and the end of the machine after the last one. */
public class ThreadLives {
    static volatile boolean flag;

    @SuppressWarnings("deprecation")
    public static void main(String[] args) throws Exception {
        Thread main = Thread.currentThread();
        System.out.println(main + " " + main.getThreadGroup().getParent() + " " + main.isDaemon() + " " + main.getId());
        InheritableThreadLocal<String> inherited = new InheritableThreadLocal<>();
        inherited.set("from main");
        ThreadGroup group = new ThreadGroup("group") {
            @Override
            public void uncaughtException(Thread thread, Throwable thrown) {
                System.out.println(thread.getName() + " " + thread.getPriority() + " " + thrown + " " + thread.isAlive());
            }
        };
        Thread thread = new Thread(group, () -> {
            while (!flag) Thread.onSpinWait();
            Thread.currentThread().setName("renamed");
            throw new IllegalStateException(inherited.get());
        }, "spinner");
        thread.setPriority(Thread.MAX_PRIORITY);
        System.out.println(thread.getState() + " " + thread.isAlive());
        thread.start();
        System.out.println(thread.getState() + " " + thread.isAlive() + " " + group.activeCount());
        System.out.println(Thread.getAllStackTraces().keySet().containsAll(List.of(main, thread)));
        Thread.sleep(1);
        flag = true;
        thread.join();
        System.out.println(thread.getState() + " " + thread.isAlive() + " " + thread.getThreadGroup());
        Show.action("second start", thread::start);

        Thread stopped = Show.start("stopped", () -> { while (flag) Thread.sleep(600_000); });
        Show.await(stopped, Thread.State.TIMED_WAITING);
        if (Runtime.version().feature() == 17) stopped.stop();
        else stopped.interrupt();
        stopped.join();

        Thread parked = Show.start("parked", () -> {
            try {
                while (!Thread.currentThread().isInterrupted()) java.util.concurrent.locks.LockSupport.park();
            } catch (Error stop) {
                System.out.println("stopped, and interrupted: " + Thread.interrupted());
            }
        });
        Show.await(parked, Thread.State.WAITING);
        if (Runtime.version().feature() == 17) parked.stop();
        else parked.interrupt();
        parked.join();

        CountDownLatch arrived = new CountDownLatch(300);
        List<Thread> crowd = new ArrayList<>();
        for (int i = 0; i < 300; i++) {
            crowd.add(Show.start("crowd", () -> { arrived.countDown(); arrived.await(); }));
        }
        for (Thread each : crowd) each.join();

        Thread daemon = new Thread(() -> { while (flag) Thread.onSpinWait(); });
        daemon.setDaemon(true);
        daemon.start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook " + daemon.isAlive())));
        Show.start("survivor", () -> { main.join(); System.out.println("after main: " + main.getState()); });
    }
}
