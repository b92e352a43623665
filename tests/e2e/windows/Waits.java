// Brings a thread into each kind of wait, with state of each kind left half done, throws Mark, and then finishes it all.
import java.io.*;
import java.lang.invoke.*;
import java.lang.management.*;
import java.lang.ref.*;
import java.net.*;
import java.nio.*;
import java.nio.channels.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;
import java.util.zip.*;

public class Waits {
    static class Mark extends Exception {}

    interface Job {
        Object run() throws Throwable;
    }

    static final CountDownLatch released = new CountDownLatch(1);
    static final Map<String, Object> results = new ConcurrentSkipListMap<>();
    static final List<Thread> threads = new ArrayList<>();
    static final Object held = new Object(), condition = new Object();

    static Thread start(String name, Job job) {
        Thread thread = new Thread(() -> {
            try {
                results.put(name, String.valueOf(job.run()));
            } catch (Throwable failure) {
                results.put(name, failure.getClass().getName());
            }
        }, name);
        threads.add(thread);
        thread.start();
        return thread;
    }

    static int awaitRelease() {
        try {
            released.await();
        } catch (InterruptedException impossible) {
        }
        return 7;
    }

    static class Base {
        static final int BASE = awaitRelease();
    }

    static class Derived extends Base {
        static final int DERIVED = BASE + 1;
    }

    static class Named {
        static final int NAMED = awaitRelease();
    }

    static class Broken {
        static final int BROKEN = Integer.parseInt("x");
    }

    public static class Slow {
        final int value = awaitRelease();

        public static long slowly(long a, double b) {
            return a + (long) b + awaitRelease();
        }
    }

    static synchronized int locked() {
        return 3;
    }

    static void startWaitsInTheMachine() throws Exception {
        start("enter", () -> { synchronized (held) { return "entered"; } });
        start("method", Waits::locked);
        start("wait", () -> { synchronized (condition) { synchronized (condition) { condition.wait(); } return "notified"; } });
        start("operands", () -> { long local = threads.size() / 1000; return List.of(local, 2.5, "text", local + 5 * awaitRelease()); });
        start("superclass", () -> Derived.DERIVED);
        start("forName", () -> Class.forName("Waits$Named").getSimpleName());
        start("invoke", () -> Slow.class.getMethod("slowly", long.class, double.class).invoke(null, 1L, 2.0));
        start("construct", () -> Slow.class.getConstructor().newInstance().value);
        start("handle", () -> (int) MethodHandles.lookup().findStatic(Waits.class, "awaitRelease", MethodType.methodType(int.class)).invokeExact());
        start("spin", () -> { long sum = 0; while (released.getCount() > 0L) sum += 2; return sum % 2; });
        start("yield", () -> { while (released.getCount() > 0) Thread.yield(); return "yielded"; });
        Thread.sleep(200);
        start("other initialiser", () -> Named.NAMED);
    }

    public static void main(String[] args) throws Throwable {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        ServerSocket server = new ServerSocket(0, 5, loopback), timedServer = new ServerSocket(0, 5, loopback);
        Socket client = new Socket(loopback, server.getLocalPort()), served = server.accept();
        DatagramSocket datagrams = new DatagramSocket(0, loopback);
        Selector selector = Selector.open();
        Pipe pipe = Pipe.open(), fullPipe = Pipe.open(), scattered = Pipe.open();
        WatchService watcher = FileSystems.getDefault().newWatchService();
        Path.of(".").register(watcher, StandardWatchEventKinds.ENTRY_DELETE);
        Process cat = new ProcessBuilder("cat").start();
        timedServer.setSoTimeout(600_000);
        start("accept", () -> server.accept() != null);
        start("timed accept", () -> timedServer.accept());
        start("socket", () -> served.getInputStream().read());
        start("datagram", () -> { DatagramPacket packet = new DatagramPacket(new byte[9], 9); datagrams.receive(packet); return packet.getLength(); });
        start("select", () -> selector.select());
        start("pipe", () -> pipe.source().read(ByteBuffer.allocate(9)));
        ByteBuffer[] parts = {ByteBuffer.allocate(2), ByteBuffer.allocateDirect(9)};
        start("scatter", () -> scattered.source().read(parts) + " " + parts[1].position());
        start("full pipe", () -> fullPipe.sink().write(ByteBuffer.allocate(300_000)));
        start("watch", () -> watcher.take().pollEvents().get(0).context());
        Process holder = new ProcessBuilder("/usr/bin/python3", "-c",
            "import fcntl, sys; file = open(sys.argv[1], 'w'); fcntl.lockf(file, fcntl.LOCK_EX); print(flush=True); sys.stdin.read()",
            "../locked").start();
        holder.getInputStream().read();
        start("file lock", () -> FileChannel.open(Path.of("../locked"), StandardOpenOption.WRITE).lock().isValid());
        start("child's input", () -> { try (OutputStream input = cat.getOutputStream()) { input.write(new byte[400_000]); } return "written"; });
        start("child's errors", () -> cat.getErrorStream().read());
        start("child's end", () -> cat.waitFor());
        Thread sleeper = start("sleep", () -> { Thread.sleep(600_000); return "slept"; });
        Thread parker = start("park", () -> { while (released.getCount() > 0) LockSupport.parkNanos(600_000_000_000L); return "unparked"; });
        ((javax.management.NotificationEmitter) ManagementFactory.getGarbageCollectorMXBeans().get(0)).addNotificationListener((note, back) -> {}, null, null);

        byte[] text = new byte[200_000], packed = new byte[300_000], unpacked = new byte[text.length];
        new Random(1).nextBytes(text);
        for (int i = 0; i < text.length; i++)
            text[i] &= 7;
        Deflater deflater = new Deflater();
        deflater.setInput(text, 0, 150_000);
        int packedLength = deflater.deflate(packed);
        Inflater inflater = new Inflater();
        inflater.setInput(packed, 0, packedLength);
        int unpackedLength = inflater.inflate(unpacked, 0, 50_000);
        FileChannel file = FileChannel.open(Path.of("mapped"), StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
        ByteBuffer mapped = file.map(FileChannel.MapMode.READ_WRITE, 0, 100_000).putLong(70_000, 42), direct = ByteBuffer.allocateDirect(64).putInt(8, 43);
        Iterator<Path> entries = Files.newDirectoryStream(Path.of(".")).iterator();
        try (DirectoryStream<Path> closed = Files.newDirectoryStream(Path.of("."))) {
            closed.iterator().next();
        }
        Object hashed = new Object(), weaklyHeld = new Object();
        int hash = hashed.hashCode();
        WeakReference<Object> weak = new WeakReference<>(weaklyHeld);
        String interned = ("in" + args.length).intern();
        Throwable thrown = new Error();
        try {
            System.out.println(Broken.BROKEN);
        } catch (ExceptionInInitializerError expected) {
        }

        synchronized (held) {
            synchronized (Waits.class) {
                startWaitsInTheMachine();
                Thread.sleep(500);
                try {
                    throw new Mark();
                } catch (Mark mark) {
                    System.out.println("after the mark");
                }
            }
        }

        released.countDown();
        synchronized (condition) {
            condition.notify();
        }
        sleeper.interrupt();
        LockSupport.unpark(parker);
        new Socket(loopback, server.getLocalPort()).close();
        timedServer.close();
        client.getOutputStream().write(9);
        new DatagramSocket().send(new DatagramPacket(new byte[4], 4, datagrams.getLocalSocketAddress()));
        selector.wakeup();
        pipe.sink().write(ByteBuffer.allocate(5));
        scattered.sink().write(ByteBuffer.allocate(5));
        holder.getOutputStream().close();
        for (ByteBuffer all = ByteBuffer.allocate(300_000); all.hasRemaining();)
            fullPipe.source().read(all);
        results.put("child's output", cat.getInputStream().readAllBytes().length);
        results.put("entry", entries.next());
        Files.delete(Path.of("mapped"));
        for (Thread thread : threads)
            thread.join();

        int unread = inflater.getRemaining();
        deflater.setInput(text, 150_000, 50_000);
        deflater.finish();
        inflater.setInput(packed, packedLength - unread, unread + deflater.deflate(packed, packedLength, packed.length - packedLength));
        inflater.inflate(unpacked, unpackedLength, unpacked.length - unpackedLength);
        results.put("zlib", Arrays.equals(text, unpacked) && inflater.finished());
        results.put("off the heap", mapped.getLong(70_000) + direct.getInt(8));
        results.put("identity", hashed.hashCode() == hash && ("in" + args.length).intern() == interned && weak.get() == weaklyHeld);
        weaklyHeld = null;
        System.gc();
        results.put("cleared", weak.get() == null);
        results.put("trace", thrown.getStackTrace()[0]);
        try {
            System.out.println(Broken.BROKEN);
        } catch (NoClassDefFoundError expected) {
            results.put("broken", expected.getMessage());
        }
        results.forEach((name, result) -> System.out.println(name + ": " + result));
    }
}
