/** A waiter tests its flag before it takes the lock, so the notification can come between the test
 *  and the wait. buggy: the waiter waits for ever. fixed: the test is made under the lock. */
public class MissedNotify {
    static final Object lock = new Object();
    static volatile boolean ready;

    static void await(boolean fixed) throws InterruptedException {
        while (!ready) {
            synchronized (lock) {
                if (!fixed || !ready) lock.wait();
            }
        }
    }

    public static void main(String[] args) throws Exception {
        new Thread(() -> {
            synchronized (lock) {
                ready = true;
                lock.notifyAll();
            }
        }, "announcer").start();
        await(args[0].equals("fixed"));
        System.out.println("ok");
    }
}
