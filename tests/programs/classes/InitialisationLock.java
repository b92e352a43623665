// Other threads wait for an initialiser, uninterruptibly; and two initialisers that need each other deadlock.
import java.util.concurrent.CountDownLatch;

public class InitialisationLock {
    static final CountDownLatch started = new CountDownLatch(1), bothInside = new CountDownLatch(2);
    static final Thread waiter = new Thread(InitialisationLock::useSlow);

    static void meet(CountDownLatch latch) {
        latch.countDown();
        try {
            latch.await();
            Thread.sleep(30);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static class Slow {
        static int value = 1;

        static {
            waiter.start();
            waiter.interrupt();
            meet(started);
            value = 2;
        }
    }

    static void useSlow() {
        System.out.println("saw " + Slow.value + ", interrupted " + Thread.interrupted());
    }

    static class Left { static { meet(bothInside); new Right(); } }
    static class Right { static { meet(bothInside); new Left(); } }

    public static void main(String[] arguments) throws Exception {
        new Slow();
        waiter.join();
        Thread[] stuck = {new Thread(Left::new), new Thread(Right::new)};
        for (Thread thread : stuck) {
            thread.setDaemon(true);
            thread.start();
        }
        for (Thread thread : stuck) {
            thread.join(60);
            System.out.println("alive " + thread.isAlive());
        }
    }
}
