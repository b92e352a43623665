import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** Situations with scenes.c. The arguments are a scene's name and the library's path. */
public class Scenes {
    static native long entropy(byte[] array, ByteBuffer buffer);
    static native void await(ByteBuffer flag);
    static native int countOnThisThread(Runnable action);
    static native int attachAnother();
    static native void misbehave(int how);
    static native void markEnds(ByteBuffer buffer, Callable<?> meanwhile);
    static native int addUntilTold(ByteBuffer counters);
    static native void take(long address);
    static native long writeTo(FileDescriptor descriptor);

    public static class Plugin {
        public Plugin(String library) { System.load(library); }
    }

    static int total;

    static void threads() throws Exception {
        for (int round = 0; round < 2; round++) {
            List<Thread> threads = new ArrayList<>();
            for (int i = 0; i < 4; i++)
                threads.add(new Thread(() -> {
                    int count = 0;
                    for (int call = 0; call < 50; call++)
                        count = countOnThisThread(() -> { int seen = total; Thread.yield(); total = seen + 1; });
                    System.out.println(count);
                }));
            threads.forEach(Thread::start);
            for (Thread thread : threads)
                thread.join();
        }
        System.out.println(total);
    }

    static void blocking() throws Exception {
        ByteBuffer flag = ByteBuffer.allocateDirect(1);
        Thread waiter = new Thread(() -> await(flag));
        waiter.start();
        while (flag.get(0) != 1)
            Thread.sleep(1);
        System.gc();
        System.out.println(waiter.getState() + " " + waiter.getStackTrace()[0]);
        flag.put(0, (byte) 2);
        waiter.join();
    }

    static void sharedCounters() throws Exception {
        VarHandle longs = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());
        VarHandle ints = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());
        ByteBuffer counters = ByteBuffer.allocateDirect(24).order(ByteOrder.nativeOrder());
        Thread adder = new Thread(() -> total = addUntilTold(counters));
        adder.start();
        while (counters.getLong(0) == 0)
            Thread.sleep(1);
        for (int i = 0; i < 30_000; i++) {
            longs.getAndAdd(counters, 0, 1L);
            ints.getAndAdd(counters, 8, -1);
        }
        counters.putLong(16, 1);
        adder.join();
        System.out.println((counters.getLong(0) - total) + " " + (counters.getInt(8) + total));
    }

    static long sum(ByteBuffer buffer) {
        long sum = 0;
        for (int i = 0; i < 5000; i++)
            sum += buffer.getLong(0) + buffer.getInt(0) + buffer.get(0);
        return sum;
    }

    /** The reads are compiled before native code learns of the buffer. */
    static void hotReads() {
        ByteBuffer buffer = ByteBuffer.allocateDirect(8);
        for (int round = 0; round < 4; round++) {
            System.out.println(sum(buffer));
            if (round > 0)
                entropy(new byte[8], buffer);
        }
    }

    static void loadInNewLoader(String library) throws Exception {
        URL[] path = {Scenes.class.getProtectionDomain().getCodeSource().getLocation()};
        new URLClassLoader(path, null).loadClass("Scenes$Plugin").getConstructor(String.class).newInstance(library);
    }

    static void unloading(String library) throws Exception {
        loadInNewLoader(library);
        while (System.getProperty("unloaded") == null) {
            System.gc();
            Thread.sleep(5);
        }
        loadInNewLoader(library);
        System.out.println("loaded again");
    }

    /** The second round is under a lock, which opening the file again must not drop. */
    static void descriptors() throws Exception {
        for (String name : List.of("first", "second")) {
            FileOutputStream stream = new FileOutputStream(name);
            System.out.println(writeTo(stream.getFD()) + " " + Files.size(Path.of(name)));
            stream.getChannel().lock();
            FileOutputStream again = new FileOutputStream(name, true);
            String holder = " " + ProcessHandle.current().pid() + " ";
            String file = ":" + Files.getAttribute(Path.of(name), "unix:ino") + " ";
            List<String> locks = Files.readAllLines(Path.of("/proc/locks"));
            System.out.println(locks.stream().anyMatch(each -> each.contains(holder) && each.contains(file)));
            again.close();
        }
    }

    static void mappedEnds() throws Exception {
        Path path = Files.writeString(Path.of("mapped"), ".......");
        try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            markEnds(channel.map(FileChannel.MapMode.READ_WRITE, 0, channel.size()),
                     () -> channel.write(ByteBuffer.wrap("new".getBytes()), 2));
        }
        System.out.println(Files.readString(path));
    }

    static void mappedAddress() throws Exception {
        java.lang.reflect.Field address = Buffer.class.getDeclaredField("address");
        address.setAccessible(true);
        try (FileChannel channel = FileChannel.open(Files.write(Path.of("mapped"), new byte[1]),
                                                    StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            take(address.getLong(channel.map(FileChannel.MapMode.READ_ONLY, 0, 1)));
            System.out.println("taken");
            take(address.getLong(channel.map(FileChannel.MapMode.PRIVATE, 0, 1)));
        }
    }

    public static void main(String[] arguments) throws Exception {
        if (arguments[0].equals("unloading")) {
            unloading(arguments[1]);
            return;
        }
        try {
            System.load(arguments[1]);
        } catch (UnsatisfiedLinkError error) {
            System.out.println(error);
            return;
        }
        System.out.println("loaded");
        switch (arguments[0]) {
            case "entropy" -> {
                byte[] array = new byte[8];
                ByteBuffer buffer = ByteBuffer.allocateDirect(8);
                System.out.println(entropy(array, buffer) + " " + ByteBuffer.wrap(array).getLong() + " " + buffer.getLong());
            }
            case "hot" -> hotReads();
            case "threads" -> threads();
            case "blocking" -> blocking();
            case "counters" -> sharedCounters();
            case "descriptors" -> descriptors();
            case "attach" -> System.out.println(attachAnother());
            case "ends" -> mappedEnds();
            case "mapped" -> mappedAddress();
            default -> misbehave(List.of("stale", "fatal", "crash", "exit", "wrong").indexOf(arguments[0]));
        }
    }
}
