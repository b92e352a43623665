// jdk: 21+
// options: -Xmx32m
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Random stacks of every kind of value keep their contents across yields and collections. */
public class Frames {
    static final MethodHandle DESCEND = findDescend();

    static MethodHandle findDescend() {
        try {
            return MethodHandles.lookup().findStatic(Frames.class, "descend",
                MethodType.methodType(long.class, Random.class, int.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static long mix(long first, Object second, double third, long fourth) {
        return first * 31 + second.hashCode() + (long) third ^ fourth;
    }

    static long descend(Random random, int depth) throws Throwable {
        long wide = random.nextLong();
        String text = "level " + random.nextInt();
        double real = random.nextDouble() * 1e15;
        int[] array = {random.nextInt()};
        if (depth == 0 || random.nextInt(8) == 0) {
            Thread.yield();
        }
        if (depth == 0) {
            if (random.nextInt(4) == 0) {
                throw new IllegalStateException(text);
            }
            return wide;
        }
        long inner = switch (random.nextInt(5)) {
            case 0 -> mix(wide + 1, text + real, real / 3, descend(random, depth - 1));
            case 1 -> (long) DESCEND.invokeExact(random, depth - 1);
            case 2 -> {
                try {
                    yield descend(random, depth - 1);
                } catch (IllegalStateException e) {
                    Thread.yield();
                    yield e.getMessage().hashCode();
                }
            }
            case 3 -> {
                synchronized (array) {
                    yield descend(random, depth - 1) + (Thread.holdsLock(array) ? 1 : 0);
                }
            }
            default -> descend(random, depth - 1);
        };
        return mix(inner, text, real, wide + array[0]);
    }

    static long climb(int seed) {
        Random random = new Random(seed);
        long sum = 0;
        for (int round = 0; round < 6; round++) {
            try {
                sum += descend(random, random.nextInt(40));
            } catch (Throwable e) {
                sum += e.getMessage().hashCode();
            }
        }
        return sum;
    }

    static int overflow(int depth) {
        return overflow(depth + 1) + 1;
    }

    static volatile WeakReference<Object> held;

    static void holdAndSleep() {
        Object local = new Object();
        held = new WeakReference<>(local);
        try {
            Thread.sleep(Long.MAX_VALUE);
        } catch (InterruptedException e) {
            System.out.println("the same object: " + (held.get() == local));
        }
    }

    public static void main(String[] args) throws Exception {
        List<Future<Long>> sums = new ArrayList<>();
        try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 60; i++) {
                int seed = i;
                sums.add(threads.submit(() -> climb(seed)));
            }
            System.gc();
            System.out.println(threads.submit(() -> {
                try {
                    return "" + overflow(0);
                } catch (StackOverflowError e) {
                    Thread.yield();
                    return "overflowed";
                }
            }).get());
        }
        for (int i = 0; i < sums.size(); i++) {
            System.out.println(sums.get(i).get() + " " + (sums.get(i).get() == climb(i)));
        }
        Thread holder = Thread.startVirtualThread(Frames::holdAndSleep);
        Life.await(holder, Thread.State.TIMED_WAITING);
        System.gc();
        holder.interrupt();
        holder.join();
        System.gc();
        System.out.println("after its end: " + held.get());
    }
}
