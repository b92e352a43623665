import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Small programs on which a hunt's verdict is easy to get wrong. The argument names one. */
public class Judged {
    interface Work {
        void run() throws Exception;
    }

    static final Object gate = new Object();
    static volatile boolean flag;
    static int count;

    public static void main(String[] args) throws Throwable {
        try {
            Judged.class.getDeclaredMethod(args[0]).invoke(null);
        } catch (java.lang.reflect.InvocationTargetException thrown) {
            throw thrown.getCause();
        }
    }

    static void check(boolean holds) {
        if (!holds) throw new IllegalStateException("broken");
    }

    static Thread thread(String name, Work work) {
        return new Thread(() -> {
            try {
                work.run();
            } catch (InterruptedException stopped) {
                return;
            } catch (Exception thrown) {
                throw new IllegalStateException(thrown);
            }
        }, name);
    }

    static Thread start(String name, Work work) {
        Thread thread = thread(name, work);
        thread.start();
        return thread;
    }

    static void both(Work first, Work second) throws InterruptedException {
        Thread a = start("a", first), b = start("b", second);
        a.join();
        b.join();
    }

    static void withHeartbeat(long millis, Work work) throws Exception {
        Thread heart = start("heartbeat", () -> {
            for (;;) Thread.sleep(millis);
        });
        work.run();
        heart.interrupt();
    }

    /* Correct. */

    static void handled() throws Exception {
        Thread thread = thread("a", () -> check(flag));
        thread.setUncaughtExceptionHandler((failed, thrown) -> count++);
        thread.start();
        flag = true;
        thread.join();
    }

    static void handledByGroup() throws Exception {
        ThreadGroup group = new ThreadGroup("forgiving") {
            @Override
            public void uncaughtException(Thread failed, Throwable thrown) {}
        };
        new Thread(group, () -> check(false)).start();
    }

    static void provoked() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(1);
        pool.execute(() -> {
            throw new IllegalStateException("expected");
        });
        check(pool.submit(() -> true).get());
        pool.shutdown();
    }

    static void longLoop() throws Exception {
        ConcurrentLinkedDeque<Integer> index = new ConcurrentLinkedDeque<>();
        both(() -> flag = true, () -> {
            if (flag) return;
            for (int i = 0; i < 500_000; i++) {
                index.add(i);
                index.poll();
            }
        });
    }

    static void pollsWithDeadline() throws Exception {
        withHeartbeat(900, () -> {
            long deadline = System.nanoTime() + 300_000_000;
            start("a", () -> flag = true);
            for (; !flag; Thread.sleep(10)) check(System.nanoTime() < deadline);
        });
    }

    static void pollsSoOften() throws Exception {
        start("a", () -> flag = true);
        for (int tries = 0; !flag; Thread.sleep(50)) check(++tries < 10);
    }

    static void awaitsBesideSleeper() throws Exception {
        withHeartbeat(250, () -> {
            CountDownLatch done = new CountDownLatch(1);
            start("a", done::countDown);
            check(done.await(300, TimeUnit.MILLISECONDS));
        });
    }

    static void awaitsBriefly() throws Exception {
        CountDownLatch done = new CountDownLatch(1);
        start("a", done::countDown);
        check(done.await(10, TimeUnit.MILLISECONDS));
    }

    static void acquiresBriefly() throws Exception {
        Semaphore done = new Semaphore(0);
        start("a", done::release);
        check(done.tryAcquire(10, TimeUnit.MILLISECONDS));
    }

    static void sleepsLong() throws Exception {
        start("a", () -> flag = true);
        long start = System.nanoTime();
        Thread.sleep(500);
        check(System.nanoTime() - start >= 500_000_000);
        Thread.sleep(3000);
        check(flag);
    }

    static void interruptsLockCycle() throws Exception {
        ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
        Thread upgrader = start("a", () -> {
            lock.readLock().lock();
            lock.writeLock().lockInterruptibly();
        });
        Thread.sleep(60_000);
        upgrader.interrupt();
    }

    static void signalsRarely() throws Exception {
        Semaphore signal = new Semaphore(0);
        both(() -> {
            for (int i = 0; i < 2; i++) signal.acquire();
        }, () -> {
            for (int i = 0; i < 2; i++) {
                TimeUnit.HOURS.sleep(3);
                signal.release();
            }
        });
    }

    static void connected(java.util.function.BiFunction<SocketChannel, SocketChannel, Work> use) throws Exception {
        try (ServerSocketChannel server = ServerSocketChannel.open()) {
            server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            try (SocketChannel near = SocketChannel.open(server.getLocalAddress()); SocketChannel far = server.accept()) {
                use.apply(near, far).run();
            }
        }
    }

    static void keepsPromises() throws Exception {
        connected((near, far) -> () -> {
            check(near.write(ByteBuffer.allocate(5000)) == 5000);
            InputStream input = far.socket().getInputStream();
            new DataInputStream(input).readFully(new byte[1000]);
            byte[] rest = new byte[input.available()];
            check(input.read(rest) == rest.length);
        });
        Pipe pipe = Pipe.open();
        pipe.sink().configureBlocking(false);
        check(pipe.sink().write(ByteBuffer.allocate(100)) == 100 && pipe.source().read(ByteBuffer.allocate(100)) == 100);
        Path folder = Files.createTempDirectory("listed");
        for (int i = 0; i < 5; i++) Files.createFile(folder.resolve("file" + i));
        check(Arrays.equals(folder.toFile().list(), folder.toFile().list()) && folder.toFile().list().length == 5);
    }

    static void racesQuietly() throws Exception {
        both(() -> count++, () -> count++);
    }

    /* Wrong. */

    static void crashesAlways() throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((failed, thrown) -> thrown.printStackTrace());
        start("a", () -> check(flag));
    }

    static void shortWrite() throws Exception {
        connected((near, far) -> () -> {
            near.configureBlocking(false);
            check(near.write(ByteBuffer.allocate(5000)) == 5000);
        });
    }

    static void tinyTransfers() throws Exception {
        connected((near, far) -> () -> {
            for (int i = 0; i < 20; i++) {
                near.write(ByteBuffer.allocate(3));
                check(far.socket().getInputStream().readNBytes(3).length == 3);
            }
        });
    }

    static void shortBufferedRead() throws Exception {
        connected((near, far) -> () -> {
            near.write(ByteBuffer.allocate(5000));
            check(new BufferedInputStream(far.socket().getInputStream()).read(new byte[5000]) == 5000);
        });
    }

    static void shortPipeRead() throws Exception {
        Pipe pipe = Pipe.open();
        pipe.sink().write(ByteBuffer.allocate(20_000));
        check(pipe.source().read(ByteBuffer.allocate(20_000)) == 20_000);
    }

    static void monthEnd() {
        LocalDate today = LocalDate.now();
        check(today.plusMonths(1).minusMonths(1).equals(today));
    }

    static void summerTime() {
        ZonedDateTime now = ZonedDateTime.now(ZoneId.of("America/New_York"));
        check(now.plusHours(24).equals(now.plusDays(1)));
    }

    static void acrossMidnight() {
        check(LocalDate.now().equals(LocalDate.now()));
    }

    static void sleepsOneSecond() throws Exception {
        withHeartbeat(20, () -> {
            start("a", () -> flag = true);
            TimeUnit.SECONDS.sleep(1);
            check(flag);
        });
    }

    static void sleepsVirtually() throws Exception {
        ExecutorService threads = (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        threads.submit(() -> {
            threads.execute(() -> flag = true);
            Thread.sleep(500);
            check(flag);
            return null;
        }).get();
    }

    static void permitCycle() throws Exception {
        Semaphore permit = new Semaphore(1);
        withHeartbeat(1000, () -> both(() -> {
            permit.acquire();
            synchronized (gate) {
                permit.release();
            }
        }, () -> {
            synchronized (gate) {
                permit.acquire();
                permit.release();
            }
        }));
    }

    static void secondReaderCycle() throws Exception {
        ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
        lock.readLock().lock();
        Thread upgrader = start("upgrader", () -> {
            lock.readLock().lock();
            lock.writeLock().lock();
        });
        upgrader.join(5000);
        lock.readLock().unlock();
    }

    static void futureCycle() throws Exception {
        ExecutorService pool = Executors.newSingleThreadExecutor(task -> new Thread(task, "worker"));
        Runnable locks = () -> {
            synchronized (gate) {
                count++;
            }
        };
        withHeartbeat(1000, () -> {
            Future<?> future = flag ? CompletableFuture.runAsync(locks, pool).thenRun(() -> {}) : pool.submit(locks);
            synchronized (gate) {
                future.get();
            }
        });
        pool.shutdown();
    }

    static void stageCycle() throws Exception {
        flag = true;
        futureCycle();
    }

    static void fullPool() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(2, task -> new Thread(task, "worker" + count++));
        withHeartbeat(1000, () -> {
            Work nests = () -> pool.submit(() -> pool.submit(() -> {}).get()).get();
            both(nests, nests);
        });
        pool.shutdown();
    }

    /* Not to be hunted. */

    static void serves() throws Exception {
        for (;;) Thread.sleep(1000);
    }

    static void readsInput() throws Exception {
        System.in.read();
    }

    static void spawns() throws Exception {
        new ProcessBuilder("git", "status").start();
    }

    static void loads() {
        System.load(System.getProperty("library"));
    }
}
