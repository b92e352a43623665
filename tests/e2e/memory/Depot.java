import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;
import java.util.stream.*;

/** A heap with known growth, waste, collections and threads. With arguments it dumps itself, before and after growing. */
public class Depot {
    static class Small { int number; }
    static class Wide extends Small { long serial; byte flag; }
    static class Mixed extends Wide { Object first, second, third; short count; }

    static final Object[] shapes = {new Small(), new Wide(), new Mixed(), new Small[3], new Wide[10]};
    static final byte[] catalogue = new byte[4 << 20];
    static final List<long[]> receipts = new ArrayList<>();
    static final String[] cities = new String[501];
    static final Object[] unused = new Object[300], roomy = new Object[20];
    static final List<Object> samples = new ArrayList<>();

    static void fillSamples() {
        Random random = new Random(1);
        for (int size : new int[] {0, 1, 70}) {
            List<Long> keys = random.longs(size, 1, 999).map(key -> key % 2 == 0 ? key << 32 | key : key).boxed().toList();
            ArrayDeque<Long> wrapped = new ArrayDeque<>();
            keys.forEach(wrapped::addFirst);
            Map<Long, Long> map = keys.stream().collect(Collectors.toMap(key -> key, key -> -key, (a, b) -> a));
            samples.addAll(List.of(new ArrayList<>(keys), new Vector<>(keys), new LinkedList<>(keys), wrapped,
                    new PriorityQueue<>(keys), new CopyOnWriteArrayList<>(keys), new LinkedHashSet<>(keys),
                    new TreeSet<>(keys), new HashSet<>(keys), new HashMap<>(map), new LinkedHashMap<>(map),
                    new TreeMap<>(map), new ConcurrentHashMap<>(map), new WeakHashMap<>(map)));
        }
        for (Object sample : samples)
            System.out.println(sample instanceof Map<?, ?> map ? map.entrySet().stream()
                    .map(entry -> List.of(entry.getKey(), entry.getValue())).toList() : sample);
    }

    static Thread cross(String name, Lock held, Lock wanted, Phaser together) {
        Thread thread = new Thread(() -> {
            int[] load = new int[100_000];
            held.lock();
            together.arriveAndAwaitAdvance();
            wanted.lock();
            load[0]++;
        }, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void dump(String[] args, int which) throws Exception {
        if (which < args.length)
            ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[which], true);
    }

    public static void main(String[] args) throws Exception {
        fillSamples();
        Arrays.setAll(cities, i -> new String("Rotterdam".toCharArray()));
        Arrays.setAll(unused, i -> i < 200 ? new HashSet<>() : new ArrayList<>(4));
        Arrays.setAll(roomy, i -> {
            List<Object> list = new ArrayList<>(1002);
            Collections.addAll(list, shapes, shapes);
            return list;
        });
        ReentrantLock left = new ReentrantLock(), right = new ReentrantLock();
        Phaser together = new Phaser(2);
        Thread north = cross("north", left, right, together), south = cross("south\033[2J", right, left, together);
        while (!left.hasQueuedThreads() || !right.hasQueuedThreads() || north.getState() != Thread.State.WAITING
                || south.getState() != Thread.State.WAITING) Thread.sleep(1);
        dump(args, 0);
        for (int i = 0; i < 1000; i++) receipts.add(new long[98]);
        dump(args, 1);
        if (args.length > 0)
            System.err.print(ManagementFactory.getPlatformMBeanServer().invoke(
                    new javax.management.ObjectName("com.sun.management:type=DiagnosticCommand"), "gcClassHistogram",
                    new Object[] {null}, new String[] {String[].class.getName()}));
    }
}
