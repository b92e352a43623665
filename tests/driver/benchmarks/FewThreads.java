import java.util.concurrent.Semaphore;

/** Ten threads hand a token round a ring, 500,000 times for each unit of scale. */
public class FewThreads {
    static long handed;

    static void ring(int size, int scale) throws InterruptedException {
        Semaphore[] turns = new Semaphore[size];
        java.util.Arrays.setAll(turns, place -> new Semaphore(0));
        Thread[] threads = new Thread[size];
        for (int place = 0; place < size; place++) {
            Semaphore own = turns[place], next = turns[(place + 1) % size];
            threads[place] = new Thread(() -> {
                for (int round = 500_000 / size * scale; round > 0; round--) {
                    own.acquireUninterruptibly();
                    handed++;
                    next.release();
                }
            });
            threads[place].start();
        }
        turns[0].release();
        for (Thread thread : threads) thread.join();
        System.out.println(handed);
    }

    public static void main(String[] args) throws InterruptedException {
        ring(10, Integer.parseInt(args[0]));
    }
}
