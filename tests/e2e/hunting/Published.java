import java.lang.invoke.*;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

/** Ways to hand data to another thread, with and without an edge. Arguments: METHOD [virtual]. */
public class Published {
    interface Action {
        void run() throws Exception;
    }

    static class Box {
        int value;

        Box(int value) { this.value = value; }
    }

    static ThreadFactory threads = Thread::new;
    static volatile Throwable failure;

    static Thread start(Action action) {
        Thread thread = threads.newThread(() -> {
            try {
                action.run();
            } catch (Throwable thrown) {
                failure = thrown;
            }
        });
        thread.start();
        return thread;
    }

    static void together(Action first, Action second) throws InterruptedException {
        Thread a = start(first), b = start(second);
        a.join();
        b.join();
    }

    static void check(boolean holds, String otherwise) {
        if (!holds) throw new IllegalStateException(otherwise);
    }

    Object shared;
    int count;
    boolean flag, neighbour;

    void plain() throws Exception {
        together(() -> shared = new Box(1), () -> check(!(shared instanceof Box box) || box.value == 1, "unbuilt"));
    }

    void arraycopy() throws Exception {
        int[] source = {1, 2}, data = new int[2], copy = new int[2];
        together(() -> {
            System.arraycopy(source, 0, data, 0, 2);
            flag = true;
        }, () -> {
            if (!flag) return;
            System.arraycopy(data, 0, copy, 0, 2);
            check(copy[1] == 2, "uncopied");
        });
    }

    void mapped() throws Exception {
        together(() -> shared = new HashMap<>(Map.of("k", 1)),
                 () -> check(!(shared instanceof Map<?, ?> map) || map.get("k") != null, "empty"));
    }

    void cloned() throws Exception {
        together(() -> shared = new String[] {"a"},
                 () -> check(!(shared instanceof String[] all) || all.clone()[0] != null, "empty"));
    }

    void overwritten() throws Exception {
        shared = new StringBuilder("old");
        together(() -> {
            shared = "new";
            flag = true;
        }, () -> {
            if (!flag) return;
            Object seen = shared;
            System.gc();
            check(seen == "new", "saw " + seen);
        });
    }

    void lostUpdate() throws Exception {
        together(() -> count++, () -> count++);
        check(count == 2, "lost");
    }

    void boundedLoop() throws Exception {
        together(() -> {
            for (int i = 0; i < 3_000_000 && !flag; i++)
                if (i == 1) count = 1;
        }, () -> flag = true);
    }

    /** `send` follows a plain store, and `receive` comes before its read. */
    static void handOver(String way, Action send, Action receive) throws Exception {
        Box box = new Box(0);
        together(() -> {
            box.value = 1;
            send.run();
        }, () -> {
            receive.run();
            check(box.value == 1, way);
        });
    }

    static void spin(Callable<Boolean> isDone) throws Exception {
        while (!isDone.call()) Thread.yield();
    }

    static class Lazy {
        static final Box BOX = new Box(1);
    }

    void correct() throws Exception {
        for (BlockingQueue<String> queue : List.<BlockingQueue<String>>of(new ArrayBlockingQueue<>(1),
                 new LinkedBlockingQueue<>(), new SynchronousQueue<>(), new LinkedTransferQueue<>()))
            handOver("queue", () -> queue.put(""), queue::take);
        Queue<String> linked = new ConcurrentLinkedDeque<>();
        handOver("deque", () -> linked.add(""), () -> spin(() -> linked.poll() != null));
        for (Map<Integer, String> map : List.<Map<Integer, String>>of(new ConcurrentHashMap<>(), new ConcurrentSkipListMap<>()))
            handOver("map", () -> map.put(1, ""), () -> spin(() -> map.get(1) != null));
        CountDownLatch latch = new CountDownLatch(1);
        handOver("latch", latch::countDown, latch::await);
        Phaser phaser = new Phaser(2);
        handOver("phaser", phaser::arrive, phaser::arriveAndAwaitAdvance);
        Exchanger<String> exchanger = new Exchanger<>();
        handOver("exchanger", () -> exchanger.exchange(""), () -> exchanger.exchange(""));
        CompletableFuture<String> future = new CompletableFuture<>();
        handOver("future", () -> future.complete(""), future::join);
        VarHandle handle = MethodHandles.lookup().findVarHandle(Published.class, "neighbour", boolean.class);
        handOver("byte", () -> handle.compareAndSet(this, false, true), () -> spin(() -> (boolean) handle.getAcquire(this)));
        VarHandle ints = MethodHandles.byteBufferViewVarHandle(int[].class, java.nio.ByteOrder.nativeOrder());
        ByteBuffer direct = ByteBuffer.allocateDirect(8);
        handOver("off heap", () -> ints.setRelease(direct, 0, 1), () -> spin(() -> (int) ints.getAcquire(direct, 0) == 1));
        Pipe pipe = Pipe.open();
        handOver("pipe", () -> pipe.sink().write(ByteBuffer.allocate(1)), () -> pipe.source().read(ByteBuffer.allocate(1)));
        together(() -> check(Lazy.BOX.value == 1, "class"), () -> check(Lazy.BOX.value == 1, "class"));
        threadEdges();
        optimisticRead();
        Box[] boxes = new Box[8];
        Arrays.parallelSetAll(boxes, Box::new);
        check(Arrays.stream(boxes).parallel().mapToInt(box -> box.value).sum() == 28, "pool");
    }

    void threadEdges() throws Exception {
        Box box = new Box(0);
        Thread polled = start(() -> box.value = 1);
        spin(() -> !polled.isAlive());
        check(box.value == 1, "isAlive");
        Thread watched = start(() -> box.value = 2);
        spin(() -> watched.getState() == Thread.State.TERMINATED);
        check(box.value == 2, "getState");
        Thread sleeper = start(() -> {
            try {
                Thread.sleep(1_000_000);
            } catch (InterruptedException expected) {
                check(box.value == 3, "interrupt");
            }
        });
        box.value = 3;
        sleeper.interrupt();
        sleeper.join();
    }

    void optimisticRead() throws Exception {
        StampedLock lock = new StampedLock();
        int[] pair = new int[2];
        together(() -> {
            long stamp = lock.writeLock();
            pair[0] = pair[1] = 1;
            lock.unlockWrite(stamp);
        }, () -> {
            long stamp = lock.tryOptimisticRead();
            int first = pair[0], second = pair[1];
            check(!lock.validate(stamp) || first == second, "stamp");
        });
    }

    static class Frozen implements Cloneable {
        final List<Box> boxes = new ArrayList<>();

        Frozen() { boxes.add(new Box(1)); }

        Frozen copy() throws CloneNotSupportedException { return (Frozen) clone(); }
    }

    void race(Callable<Object> make, java.util.function.Predicate<Object> isWhole) throws Exception {
        shared = null;
        together(() -> shared = make.call(), () -> {
            Object seen = shared;
            check(seen == null || isWhole.test(seen), "unbuilt");
        });
    }

    /** Data races that final fields, or the library's own care, make harmless. */
    void racesSafely() throws Exception {
        race(Frozen::new, seen -> ((Frozen) seen).boxes.get(0).value == 1);
        race(() -> Collections.unmodifiableList(new ArrayList<>(List.of(new Box(1)))),
             seen -> ((Box) ((List<?>) seen).toArray()[0]).value == 1);
        race(() -> "a".repeat(3), seen -> seen.equals("aaa"));
        shared = null;
        together(() -> shared = new Frozen(),
                 () -> check(!(shared instanceof Frozen frozen) || frozen.copy().boxes.get(0).value == 1, "clone"));
        String text = "x".repeat(2);
        BigDecimal number = new BigDecimal("1.5");
        Map<String, String> map = new HashMap<>(Map.of("k", "v"));
        Action use = () -> check(text.hashCode() == 3840 && number.toString().equals("1.5")
                                 && map.keySet().iterator().next().equals("k"), "cache");
        together(use, use);
    }

    public static void main(String[] args) throws Throwable {
        if (args.length > 1) {
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            threads = (ThreadFactory) Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
        }
        Published.class.getDeclaredMethod(args[0]).invoke(new Published());
        if (failure != null) throw failure;
    }
}
