import java.util.concurrent.SynchronousQueue;

/** Two threads hand numbers over, and the taker has about three times the giver's work. */
public final class Handover {
    static int sum;

    static void work(int rounds) {
        for (int i = 0; i < rounds; i++) {
            sum += i;
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        SynchronousQueue<Integer> queue = new SynchronousQueue<>();
        Thread taker = new Thread(() -> {
            try {
                while (queue.take() > 0) {
                    work(1500);
                }
            } catch (InterruptedException stopped) {
                return;
            }
        }, "taker");
        taker.start();
        for (int i = 5000; i >= 0; i--) {
            work(500);
            queue.put(i);
        }
    }
}
