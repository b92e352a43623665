/** Four threads count without a lock, so updates get lost: another number of them in each run. */
public class LostUpdates {
    private static final int THREADS = 4;
    private static final int STEPS = 1_000_000;
    private static int count;

    public static void main(String[] args) throws InterruptedException {
        Thread[] threads = new Thread[THREADS];
        for (int i = 0; i < THREADS; i++) {
            threads[i] = new Thread(() -> {
                for (int step = 0; step < STEPS; step++) {
                    count++;
                }
            });
            threads[i].start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println("expected " + THREADS * STEPS + ", counted " + count);
    }
}
