// Virtual threads that are frozen, pinned, running and yet to start when Mark is thrown.
import java.util.*;
import java.util.concurrent.*;

public class VirtualWaits {
    static class Mark extends Exception {}

    static final CountDownLatch released = new CountDownLatch(1);
    static final Object held = new Object(), condition = new Object();

    static long deep(int depth, long sum) throws InterruptedException {
        if (depth == 0)
            released.await();
        return depth == 0 ? sum : depth + deep(depth - 1, sum * 3);
    }

    public static void main(String[] args) throws Exception {
        List<Future<?>> results = new ArrayList<>();
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            synchronized (held) {
                for (int i = 0; i < 200; i++) {
                    int depth = i % 20;
                    results.add(executor.submit(() -> deep(depth, depth)));
                }
                results.add(executor.submit(() -> { synchronized (held) { return "entered"; } }));
                results.add(executor.submit(() -> { synchronized (new Object()) { return deep(2, 2); } }));
                results.add(executor.submit(() -> { synchronized (condition) { condition.wait(); return "notified"; } }));
                results.add(executor.submit(() -> { while (released.getCount() > 0) Thread.onSpinWait(); return "spun"; }));
                Thread.sleep(500);
                try {
                    throw new Mark();
                } catch (Mark mark) {
                    System.out.println("after the mark");
                }
            }
            released.countDown();
            synchronized (condition) {
                condition.notify();
            }
        }
        for (Future<?> result : results)
            System.out.println(result.get());
    }
}
