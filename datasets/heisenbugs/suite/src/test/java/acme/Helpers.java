package acme;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

class Helpers {
    /** How many objects a registry hands to so many threads. */
    static int distinct(int threads) throws Exception {
        Registry registry = new Registry();
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        try {
            List<Future<Object>> futures = new ArrayList<>();
            for (int i = 0; i < threads; i++) futures.add(pool.submit(() -> registry.get("key", Object::new)));
            Set<Object> seen = new HashSet<>();
            for (Future<Object> future : futures) seen.add(future.get());
            return seen.size();
        } finally {
            pool.shutdown();
        }
    }

    /** As Awaitility does it: polls on an executor of its own every 100 ms, for at most 10 s. */
    static void await(long delayMillis, BooleanSupplier condition) throws Exception {
        ExecutorService poller = Executors.newSingleThreadExecutor();
        long end = System.nanoTime() + 10_000_000_000L;
        try {
            Thread.sleep(delayMillis);
            while (!poller.submit(condition::getAsBoolean).get(end - System.nanoTime(), TimeUnit.NANOSECONDS)) {
                if (System.nanoTime() > end) throw new AssertionError("not within 10 s");
                Thread.sleep(100);
            }
        } finally {
            poller.shutdownNow();
        }
    }
}
