// jdk: 21+
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** The states, stack traces, interrupts and failures of a virtual thread. */
public class Life {
    static final ThreadLocal<String> local = new ThreadLocal<>();
    static volatile boolean isSpinning, mayStop;

    static void await(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) {
            Thread.sleep(1);
        }
    }

    static String methods(StackTraceElement[] trace) {
        return Arrays.stream(trace).map(each -> each.getClassName() + "." + each.getMethodName()).toList().toString();
    }

    static void spin() {
        isSpinning = true;
        while (!mayStop) {
            isSpinning = true;
        }
    }

    static void body() {
        local.set("own");
        System.out.println(methods(new Throwable().getStackTrace()));
        System.out.println(StackWalker.getInstance().walk(frames -> frames.map(each -> each.getMethodName()).toList()).size());
        while (!Thread.interrupted()) {
            LockSupport.park("blocker");
        }
        try {
            Thread.sleep(Duration.ofDays(1));
        } catch (InterruptedException e) {
            System.out.println("woken with " + local.get() + " " + Thread.currentThread().isInterrupted());
        }
        spin();
        throw new IllegalStateException("the end");
    }

    public static void main(String[] args) throws Exception {
        CountDownLatch handled = new CountDownLatch(1);
        Thread thread = Thread.ofVirtual().name("life").uncaughtExceptionHandler((failed, error) -> {
            System.out.println(failed.getName() + " " + error + " " + Thread.currentThread().isVirtual());
            handled.countDown();
        }).unstarted(Life::body);
        System.out.println(thread.getState() + " " + thread.isDaemon() + " " + thread.getThreadGroup().getName());
        thread.start();
        await(thread, Thread.State.WAITING);
        System.out.println(LockSupport.getBlocker(thread) + " " + methods(thread.getStackTrace()));
        System.out.println(Thread.getAllStackTraces().containsKey(thread) + " " + local.get());
        thread.interrupt();
        await(thread, Thread.State.TIMED_WAITING);
        thread.interrupt();
        while (!isSpinning) {
            Thread.sleep(1);
        }
        System.out.println(thread.getState() + " " + methods(thread.getStackTrace()));
        mayStop = true;
        handled.await();
        thread.join();
        System.out.println(thread.getState() + " " + thread.isAlive() + " " + thread.getStackTrace().length);
    }
}
