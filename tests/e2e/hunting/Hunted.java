import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.BreakIterator;
import java.text.SimpleDateFormat;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Date;
import java.util.Hashtable;
import java.util.List;
import java.util.Map;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Small programs for hunt, races, stack and diff. The argument names one. */
public class Hunted {
    interface Work {
        void run() throws Exception;
    }

    static class Lazy {
        static final String BY = Thread.currentThread().getName();
    }

    static int count;
    static volatile boolean flag;

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "print" -> System.out.println(race() ? "total 2" : "\033[2Jtotal 1");
            case "exit" -> System.exit(race() ? 0 : 3);
            case "swallow" -> swallow();
            case "always" -> check(race() && count == 3);
            case "alone" -> count++;
            case "hang" -> hang();
            case "cycle" -> cycle();
            case "forgotten" -> forgotten();
            case "initialiser" -> both(() -> check(Lazy.BY.equals("a")), () -> flag = Lazy.BY.isEmpty());
            case "table" -> table();
            case "file" -> file();
            case "socket" -> socket();
            case "input" -> check(race() || !new BufferedReader(new InputStreamReader(System.in)).readLine().equals("strict"));
            case "echo" -> System.out.println(System.in.read());
            case "spawn" -> new ProcessBuilder("true").start();
            case "spin" -> spin();
            case "watchdog" -> watchdog();
            case "library" -> library();
            case "livelock" -> livelock();
            case "polite" -> polite();
            case "unheard" -> unheard();
            case "absent" -> absent();
            case "caches" -> both(Hunted::caches, Hunted::caches);
            default -> throw new IllegalArgumentException(args[0]);
        }
    }

    static void check(boolean holds) {
        if (!holds) throw new IllegalStateException("broken");
    }

    static Thread start(String name, Work work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (Exception thrown) {
                throw new IllegalStateException(thrown);
            }
        }, name);
        thread.start();
        return thread;
    }

    static void both(Work first, Work second) throws InterruptedException {
        Thread a = start("a", first), b = start("b", second);
        a.join();
        b.join();
    }

    static boolean race() throws InterruptedException {
        count = 0;
        both(() -> count++, () -> count++);
        return count == 2;
    }

    static void swallow() throws InterruptedException {
        try {
            check(race());
        } catch (IllegalStateException ignored) {
            count = 0;
        }
    }

    static void hang() throws InterruptedException {
        flag = race();
        while (!flag) count++;
    }

    static void cycle() throws InterruptedException {
        Lock lock = new ReentrantLock();
        both(() -> {
            lock.lock();
            synchronized (Hunted.class) {
                lock.unlock();
            }
        }, () -> {
            synchronized (Hunted.class) {
                lock.lock();
                lock.unlock();
            }
        });
    }

    /** A deadlock without a cycle, beside a daemon that never stops. */
    static void forgotten() throws InterruptedException {
        new Timer(true).schedule(new TimerTask() {
            @Override
            public void run() {
                flag = !flag;
            }
        }, 0, 60_000);
        new CountDownLatch(race() ? 0 : 1).await();
    }

    /** The only place to switch is a lock behind an interface, at a call that runs once. */
    static void table() throws InterruptedException {
        Map<String, String> owners = new Hashtable<>();
        boolean[] won = new boolean[2];
        both(() -> {
            won[0] = !owners.containsKey("seat");
            if (won[0]) owners.put("seat", "a");
        }, () -> won[1] = owners.putIfAbsent("seat", "b") == null);
        check(won[0] != won[1]);
    }

    static void file() throws Exception {
        Path counter = Path.of("counter.txt");
        Work append = () -> Files.writeString(counter, Files.readString(counter) + "+");
        both(append, append);
        Files.move(counter, Path.of("done.txt"));
        check(Files.readString(Path.of("done.txt")).equals("start++"));
    }

    static void socket() throws Exception {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            both(() -> {
                try (Socket peer = server.accept()) {
                    check(peer.getInputStream().read(new byte[2]) == 2);
                }
            }, () -> {
                try (Socket peer = new Socket(server.getInetAddress(), server.getLocalPort())) {
                    peer.getOutputStream().write(1);
                    peer.getOutputStream().write(2);
                }
            });
        }
    }

    /** Correct: one thread counts for five seconds, until the other stops it. */
    static void spin() throws InterruptedException {
        both(() -> {
            for (long spins = 0; !flag; spins++) count = (int) spins;
        }, () -> {
            Thread.sleep(5000);
            flag = true;
        });
    }

    /** Correct: the work takes a small part of its timeout. */
    static void watchdog() throws Exception {
        ExecutorService pool = Executors.newSingleThreadExecutor();
        Future<Long> sum = pool.submit(() -> {
            long total = 0;
            for (int i = 0; i < 2_000_000; i++) total += i ^ total;
            return total;
        });
        sum.get(500, TimeUnit.MILLISECONDS);
        pool.shutdown();
    }

    static void livelock() throws Exception {
        AtomicInteger waiting = new AtomicInteger();
        Work enter = () -> {
            waiting.incrementAndGet();
            while (waiting.get() > 1) Thread.yield();
            waiting.decrementAndGet();
        };
        both(enter, enter);
    }

    /** Correct: two threads yield to each other until a third wakes. */
    static void polite() throws Exception {
        AtomicInteger ready = new AtomicInteger();
        start("timer", () -> {
            Thread.sleep(500);
            ready.set(1);
        });
        Work await = () -> {
            while (ready.get() == 0) Thread.yield();
        };
        both(await, await);
    }

    static void unheard() throws Exception {
        Object bell = new Object();
        start("ringer", () -> {
            synchronized (bell) {
                bell.notify();
            }
        });
        synchronized (bell) {
            bell.wait();
        }
    }

    static void absent() throws Exception {
        Map<String, Object> owners = new ConcurrentHashMap<>(Map.of("other", 0));
        Work claim = () -> {
            if (!owners.containsKey("key")) check(owners.put("key", 1) == null);
        };
        both(claim, claim);
    }

    /** Correct: the threads share only what the library shares by itself. */
    static void caches() throws Exception {
        new SimpleDateFormat("y").format(new Date(0));
        BreakIterator.getWordInstance();
        Collections.shuffle(new ArrayList<>(List.of(1, 2)));
        new ObjectOutputStream(OutputStream.nullOutputStream()).writeObject(1);
    }

    /** Correct: plain objects pass between threads through java.util.concurrent alone. */
    static void library() throws Exception {
        BlockingQueue<List<Integer>> queue = new ArrayBlockingQueue<>(1);
        Map<String, List<Integer>> results = new ConcurrentHashMap<>();
        ExecutorService pool = Executors.newFixedThreadPool(2);
        Future<?> taker = pool.submit(() -> results.put("list", queue.take()));
        CompletableFuture.supplyAsync(() -> new ArrayList<>(List.of(1)), pool).thenAcceptAsync(list -> {
            list.add(2);
            queue.add(list);
        }, pool);
        taker.get();
        check(results.get("list").size() == 2);
        pool.shutdown();
        check(pool.awaitTermination(1, TimeUnit.SECONDS));
    }
}
