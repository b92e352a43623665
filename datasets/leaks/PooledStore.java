import java.util.*;
import java.util.concurrent.*;

/** The store is made on a pool's thread by code that is all the JDK's. Only the submission is the program's. */
public class PooledStore {
    static final List<byte[]> RESULTS = Collections.synchronizedList(new ArrayList<>());

    static void archive(Executor pool, byte[] result) {
        CompletableFuture.completedFuture(result).thenAcceptAsync(RESULTS::add, pool).join(); // the line
    }

    public static void main(String[] args) {
        ExecutorService pool = Executors.newFixedThreadPool(2);
        pool.execute(() -> {});
        pool.execute(() -> {});
        for (int i = 0; i < 2000; i++) archive(pool, new byte[2000]);
        pool.shutdown();
    }
}
