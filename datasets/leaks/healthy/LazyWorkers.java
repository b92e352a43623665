import java.util.concurrent.*;

/** A fixed pool starts one more of its 64 threads for each task, and each thread gets a buffer of its own. */
public class LazyWorkers {
    static final ThreadLocal<byte[]> SCRATCH = ThreadLocal.withInitial(() -> new byte[32_000]);

    static int checksum() {
        int sum = 0;
        for (byte each : SCRATCH.get()) sum += each;
        return sum;
    }

    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(64);
        for (int task = 0; task < 60; task++) pool.submit(LazyWorkers::checksum).get();
        System.exit(0);
    }
}
