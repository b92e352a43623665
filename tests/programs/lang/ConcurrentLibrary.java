import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;
import java.util.stream.*;

/** java.util.concurrent under preemption: each result is the same on every schedule. */
public class ConcurrentLibrary {
    static long guarded;

    public static void main(String[] args) throws Exception {
        ScheduledExecutorService pool = Executors.newScheduledThreadPool(4);
        ConcurrentMap<Integer, Integer> counts = new ConcurrentHashMap<>();
        NavigableSet<Integer> sorted = new ConcurrentSkipListSet<>();
        AtomicLong atomic = new AtomicLong();
        LongAdder adder = new LongAdder();
        Lock lock = new ReentrantLock(true);
        CyclicBarrier barrier = new CyclicBarrier(4);
        Callable<Integer> task = () -> {
            for (int i = 0; i < 1000; i++) {
                counts.merge(i % 97, 1, Integer::sum);
                sorted.add(i % 200);
                atomic.accumulateAndGet(i, Long::sum);
                adder.increment();
                lock.lock();
                guarded++;
                lock.unlock();
            }
            return barrier.await();
        };
        int arrivals = 0;
        for (Future<Integer> each : pool.invokeAll(Collections.nCopies(4, task))) arrivals += each.get();
        System.out.println(
            counts.hashCode() + " " + sorted.size() + " " + atomic + " " + adder + " " + guarded + " " + arrivals);

        SynchronousQueue<String> queue = new SynchronousQueue<>();
        pool.schedule(() -> { queue.put("handed over"); return null; }, 3, TimeUnit.MILLISECONDS);
        System.out.println(queue.take() + " " + queue.poll(2, TimeUnit.MILLISECONDS));
        System.out.println(CompletableFuture.supplyAsync(() -> 6, pool).thenApplyAsync(six -> six / 0)
            .exceptionally(thrown -> 7).get());
        Future<String> never = pool.submit(queue::take);
        Show.value("time-out", () -> never.get(2, TimeUnit.MILLISECONDS));
        pool.shutdownNow();
        System.out.println(pool.awaitTermination(10, TimeUnit.MINUTES));
        System.out.println(LongStream.range(0, 20_000).parallel().map(n -> n * n).sum());
    }
}
