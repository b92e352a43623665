import java.util.concurrent.*;

/** Each call schedules a timeout and cancels it, but a cancelled task stays in the scheduler's queue until it is due. */
public class CancelledTimeouts {
    static final class Watchdog {
        final ScheduledExecutorService timer = Executors.newScheduledThreadPool(1, task -> {
            Thread thread = new Thread(task, "watchdog");
            thread.setDaemon(true);
            return thread;
        });
        Future<?> arm(Runnable abort) { return timer.schedule(abort, 1, TimeUnit.DAYS); }
    }

    public static void main(String[] args) {
        Watchdog watchdog = new Watchdog();
        while (true) watchdog.arm(() -> System.out.println("too slow")).cancel(false);
    }
}
