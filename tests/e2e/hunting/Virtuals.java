import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Small programs of virtual threads, chosen by the first argument. Needs JDK 21 or later. */
public class Virtuals {
    static int count, started, joined, unparked, locked, submitted, closed, slept, yielded, pooled;
    static final Object MONITOR = new Object();
    static final ReentrantLock LEFT = new ReentrantLock(), RIGHT = new ReentrantLock();

    interface Body { void run() throws Exception; }

    static Thread start(String name, Body body) {
        return Thread.ofVirtual().name(name).start(() -> {
            try {
                body.run();
            } catch (Exception failure) {
                throw new IllegalStateException(failure);
            }
        });
    }

    static void await(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) Thread.sleep(1);
    }

    static void both(ReentrantLock first, ReentrantLock second, Body between) throws Exception {
        first.lock();
        between.run();
        second.lock();
        second.unlock();
        first.unlock();
    }

    static void hold(int number, CountDownLatch never) throws InterruptedException {
        byte[] buffer = new byte[16 + number % 2];
        never.await();
        count += buffer.length;
    }

    static void serve(CountDownLatch never) {
        byte[] reply = new byte[100_000];
        while (never.getCount() > 0) LockSupport.park();
        count += reply.length;
    }

    /** Ends with a crowd that waits, two in a cycle, and one that sleeps in a monitor which another wants. */
    static void crowd(int size) throws Exception {
        CountDownLatch never = new CountDownLatch(1), crossed = new CountDownLatch(2);
        List<Thread> waiting = new ArrayList<>();
        for (int i = 0; i < size; i++) {
            int number = i;
            waiting.add(start("", () -> hold(number, never)));
        }
        for (Thread thread : waiting) await(thread, Thread.State.WAITING);
        start("left", () -> both(LEFT, RIGHT, () -> { crossed.countDown(); crossed.await(); }));
        start("right", () -> both(RIGHT, LEFT, () -> { crossed.countDown(); crossed.await(); }));
        while (!LEFT.hasQueuedThreads() || !RIGHT.hasQueuedThreads()) Thread.sleep(1);
        Thread.sleep(100);
        await(start("keeper", () -> { synchronized (MONITOR) { Thread.sleep(1_000_000); } }), Thread.State.TIMED_WAITING);
        await(start("wanter", () -> { synchronized (MONITOR) { count++; } }), Thread.State.BLOCKED);
        Thread.sleep(50);
        System.out.println("standing"); // standing
    }

    static int nap(int base) throws InterruptedException {
        int twice = 2 * base; // before
        Thread.sleep(20); // napping
        twice++; // after
        return twice;
    }

    /** Every field is handed on by an edge that the library promises. */
    static void ordered() throws Exception {
        started = 1;
        Thread first = start("first", () -> joined = started);
        first.join();
        joined++;
        Thread parker = start("parker", () -> { LockSupport.park(); unparked++; });
        await(parker, Thread.State.WAITING);
        unparked = 1;
        LockSupport.unpark(parker);
        while (parker.isAlive()) Thread.sleep(1);
        unparked++;
        try (ExecutorService pool = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 20; i++)
                pool.execute(() -> {
                    synchronized (MONITOR) { locked++; Thread.yield(); locked++; }
                    LEFT.lock();
                    count++;
                    Thread.yield();
                    LEFT.unlock();
                });
            submitted = 1;
            pool.submit(() -> submitted++).get();
            submitted++;
            pool.execute(() -> closed++);
        }
        closed += locked + count;
    }

    /** Nothing but the carrier, the timer, or the executor's list of threads comes between two writes. */
    static void unordered() throws Exception {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 2; i++) {
            int millis = 20 + 60 * i;
            threads.add(start("counter " + i, () -> count++));
            threads.add(start("sleeper " + i, () -> { Thread.sleep(millis); slept++; Thread.sleep(1); }));
            threads.add(start("yielder " + i, () -> { Thread.yield(); yielded++; Thread.yield(); }));
        }
        for (Thread thread : threads) thread.join();
        try (ExecutorService pool = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 2; i++) {
                pool.execute(() -> pooled++);
                Thread.sleep(30);
            }
        }
    }

    /** All are alive at once, and each has met all before it. */
    static void many(int size) throws Exception {
        CountDownLatch arrived = new CountDownLatch(size);
        try (ExecutorService pool = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < size; i++)
                pool.submit(() -> {
                    synchronized (MONITOR) { locked++; }
                    arrived.countDown();
                    count++;
                    arrived.await();
                    return null;
                });
        }
    }

    /** "outer" waits in that way for "inner", which wants a lock that "outer" holds. Main only looks now and then. */
    static void waitsInCycle(String way) throws Exception {
        ExecutorService pool = Executors.newThreadPerTaskExecutor(Thread.ofVirtual().name("inner").factory());
        Runnable inner = LEFT::lock;
        Semaphore permit = new Semaphore(1);
        ReentrantReadWriteLock shared = new ReentrantReadWriteLock();
        Thread outer = start("outer", () -> {
            LEFT.lock();
            switch (way) {
                case "join" -> start("inner", inner::run).join();
                case "future" -> pool.submit(inner).get();
                case "stage" -> CompletableFuture.runAsync(inner, pool).join();
                case "close" -> { pool.execute(inner); pool.close(); }
                case "permit" -> {
                    await(start("inner", () -> { permit.acquire(); inner.run(); }), Thread.State.WAITING);
                    permit.acquire();
                }
                default -> {
                    await(start("inner", () -> { shared.readLock().lock(); inner.run(); }), Thread.State.WAITING);
                    shared.writeLock().lock();
                }
            }
        });
        while (outer.isAlive()) Thread.sleep(60_000);
    }

    /** The same cycle, but an interrupt breaks it every ten minutes, for longer than a deadlock must last. */
    static void brokenCycle() throws Exception {
        Thread outer = start("outer", () -> {
            LEFT.lock();
            Thread inner = start("inner", LEFT::lock);
            for (int i = 0; i < 12; i++)
                try { inner.join(); } catch (InterruptedException again) { }
            LEFT.unlock();
        });
        for (; outer.isAlive(); outer.interrupt())
            for (int i = 0; i < 10; i++) Thread.sleep(60_000);
    }

    static volatile boolean ready;

    static void waitsOnce(boolean parks, boolean loops) throws Exception {
        Thread waiter = start("waiter", () -> {
            while (!ready) {
                if (parks) LockSupport.park();
                else synchronized (MONITOR) { if (!ready) MONITOR.wait(); }
                if (!loops) break;
            }
            if (!ready) throw new IllegalStateException("too early");
        });
        Thread.sleep(10);
        ready = true;
        LockSupport.unpark(waiter);
        synchronized (MONITOR) { MONITOR.notify(); }
        waiter.join();
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "crowd" -> crowd(Integer.parseInt(args[1]));
            case "many" -> many(Integer.parseInt(args[1]));
            case "ordered" -> ordered();
            case "unordered" -> unordered();
            case "nap" -> start("napper", () -> System.out.println(nap(21))).join();
            case "leak" -> {
                for (CountDownLatch never = new CountDownLatch(1);; Thread.sleep(1))
                    Thread.startVirtualThread(() -> serve(never));
            }
            case "update" -> {
                Thread one = start("one", () -> count++), other = start("other", () -> count++);
                one.join();
                other.join();
                if (count != 2) throw new AssertionError(count);
            }
            case "cycle" -> {
                start("left", () -> both(LEFT, RIGHT, () -> { }));
                start("right", () -> both(RIGHT, LEFT, () -> { }));
                Thread.sleep(10_000);
            }
            case "waitsInCycle" -> waitsInCycle(args[1]);
            case "brokenCycle" -> brokenCycle();
            case "waitsOnce" -> waitsOnce(args[1].equals("park"), args.length > 2);
            case "patient" -> start("patient", () -> { for (int i = 0; i < 40; i++) Thread.sleep(600_000); }).join();
            case "dump" -> {
                crowd(2);
                java.lang.management.ManagementFactory.getPlatformMXBean(com.sun.management.HotSpotDiagnosticMXBean.class)
                    .dumpThreads(args[1], com.sun.management.HotSpotDiagnosticMXBean.ThreadDumpFormat.JSON);
            }
            default -> throw new IllegalArgumentException(args[0]);
        }
    }
}
