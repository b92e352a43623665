import static java.lang.foreign.FunctionDescriptor.of;
import static java.lang.foreign.FunctionDescriptor.ofVoid;
import static java.lang.foreign.ValueLayout.*;
import static java.nio.file.StandardOpenOption.*;

import java.lang.foreign.*;
import java.lang.invoke.*;
import java.nio.channels.FileChannel;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.atomic.AtomicInteger;

/** Memory that Java shares with native code, and memory that it does not. */
public class Memory extends Native {
    static final int MEGABYTE = 1 << 20;

    public static void main(String[] args) throws Exception {
        play(Memory.class, args);
    }

    static MemorySegment malloc(long bytes) throws Throwable {
        return ((MemorySegment) function("malloc", of(ADDRESS, JAVA_LONG)).invoke(bytes)).reinterpret(bytes);
    }

    static long sum(MemorySegment segment) {
        long sum = 0;
        for (long i = 0; i < segment.byteSize() / 4; i++) sum = 31 * sum + segment.getAtIndex(JAVA_INT, i);
        return sum;
    }

    /** Java and native code take turns to change and to check three kinds of memory. */
    static void turns() throws Throwable {
        MethodHandle set = function("memset", ofVoid(ADDRESS, JAVA_INT, JAVA_LONG));
        MethodHandle compare = function("memcmp", of(JAVA_INT, ADDRESS, ADDRESS, JAVA_LONG));
        int size = 20000;
        Random random = new Random(3);
        try (Arena arena = Arena.ofConfined(); FileChannel file = FileChannel.open(Path.of("turns"), CREATE, READ, WRITE)) {
            MemorySegment model = MemorySegment.ofArray(new byte[size]);
            List<MemorySegment> all = List.of(arena.allocate(size), malloc(size).fill((byte) 0),
                    file.map(FileChannel.MapMode.READ_WRITE, 0, size, arena).fill((byte) 0));
            for (int round = 0; round < 300; round++) {
                int at = random.nextInt(size - 8), length = random.nextInt(Math.min(size - at, 1 << random.nextInt(14)));
                long value = random.nextLong();
                boolean isNative = random.nextBoolean();
                if (isNative) model.asSlice(at, length).fill((byte) value);
                else model.set(JAVA_LONG_UNALIGNED, at, value);
                for (MemorySegment each : all) {
                    if (isNative) set.invoke(each.asSlice(at), (int) value, length);
                    else each.set(JAVA_LONG_UNALIGNED, at, value);
                    if (each.get(JAVA_LONG_UNALIGNED, at) != model.get(JAVA_LONG_UNALIGNED, at)
                            || round % 10 == 0 && each.mismatch(model) >= 0) print("Java differs", round);
                }
                for (MemorySegment each : all)
                    if ((int) compare.invoke(each, all.get(0), size) != 0) print("C differs", round);
            }
            for (MemorySegment each : all) print(sum(each));
        }
    }

    /** Native code finds blocks through others, also by an address that Java stores there afterwards. */
    static void entropy() throws Throwable {
        MemorySegment chain = MemorySegment.NULL, place = ARENA.allocate(8, 8), late = ARENA.allocate(8, 8);
        List<MemorySegment> values = List.of(ARENA.allocate(8, 8), malloc(8), ARENA.allocate(9000, 8).asSlice(8992));
        for (MemorySegment value : values) {
            MemorySegment link = ARENA.allocate(16, 8);
            link.set(ADDRESS, 0, chain);
            link.set(ADDRESS, 8, value);
            chain = link;
        }
        function("fill_chain", ofVoid(ADDRESS)).invoke(chain);
        function("keep", ofVoid(ADDRESS)).invoke(place);
        for (int i = 0; i < 8; i++) place.set(JAVA_BYTE, i, (byte) (late.address() >> 8 * i));
        function("fill_kept", ofVoid()).invoke();
        for (MemorySegment value : values) print(sum(value));
        print(sum(late));
        MethodHandle fill = function("getrandom", ofVoid(ADDRESS, JAVA_LONG, JAVA_INT));
        for (MemorySegment large : List.of(ARENA.allocate(50000, 8), malloc(50000))) {
            fill.invoke(large, 50000, 0);
            print(sum(large));
        }
    }

    /** A thread of native code answers, while no call is under way. */
    static void handshake() throws Throwable {
        MemorySegment turn = ARENA.allocate(4, 4);
        function("answer_later", ofVoid(ADDRESS)).invoke(turn);
        VarHandle word = MethodHandles.byteBufferViewVarHandle(int[].class, java.nio.ByteOrder.nativeOrder());
        for (int round = 0; round < 40; round += 2)
            while (!word.compareAndSet(turn.asByteBuffer(), 0, round, round + 1)) Thread.sleep(1);
        print("answered");
    }

    /** Of these megabytes native code sees one, and changes none. */
    static void unseen() throws Throwable {
        byte[] bytes = new byte[MEGABYTE];
        new Random(4).nextBytes(bytes);
        MemorySegment seen = ARENA.allocate(MEGABYTE, 8).copyFrom(MemorySegment.ofArray(bytes));
        function("memchr", of(ADDRESS, ADDRESS, JAVA_INT, JAVA_LONG)).invoke(seen, 0, MEGABYTE);
        print(sum(seen), sum(ARENA.allocate(MEGABYTE, 8).copyFrom(seen)), sum(malloc(MEGABYTE).copyFrom(seen)));
    }

    static void mapped() throws Throwable {
        Path path = Files.write(Path.of("mapped"), ("-".repeat(MEGABYTE) + "x").getBytes());
        for (int round = 0; round < 2; round++)
            try (Arena arena = Arena.ofShared(); FileChannel file = FileChannel.open(path)) {
                MemorySegment whole = file.map(FileChannel.MapMode.READ_ONLY, 0, file.size(), arena);
                MethodHandle advise = function("posix_madvise", of(JAVA_INT, ADDRESS, JAVA_LONG, JAVA_INT));
                print(advise.invoke(whole, MEGABYTE, 3), advise.invoke(whole.asSlice(1), 1, 3));
                MemorySegment found = (MemorySegment) function("memchr", of(ADDRESS, ADDRESS, JAVA_INT, JAVA_LONG))
                        .invoke(whole, 'x', whole.byteSize());
                print(found.address() - whole.address(), found.reinterpret(1).get(JAVA_BYTE, 0));
            }
    }

    /** As a library does that maps its files, and knows nothing of this one's own functions. */
    static void advice() throws Throwable {
        SymbolLookup c = LINKER.defaultLookup();
        int page = (int) LINKER.downcallHandle(c.find("getpagesize").get(), of(JAVA_INT)).invoke();
        MethodHandle advise = LINKER.downcallHandle(c.find("posix_madvise").get(), of(JAVA_INT, ADDRESS, JAVA_LONG, JAVA_INT));
        try (FileChannel file = FileChannel.open(Files.write(Path.of("advised"), new byte[2 * page]))) {
            MemorySegment whole = file.map(FileChannel.MapMode.READ_ONLY, 0, file.size(), ARENA);
            List<Object> results = new ArrayList<>();
            for (int advice : new int[] {-1, 0, 3, 4})
                for (int offset : new int[] {1, page}) results.add(advise.invoke(whole.asSlice(offset), 1, advice));
            throw new AssertionError(page + " " + results + " " + sum(whole));
        }
    }

    /** With MCL_ONFAULT, so that no harm is done if it is allowed. */
    static void locking() throws Throwable {
        print(function("mlockall", of(JAVA_INT, JAVA_INT)).invoke(5),
                function("mlock", of(JAVA_INT, ADDRESS, JAVA_LONG)).invoke(ARENA.allocate(8), 8));
    }

    static void hidden() throws Throwable {
        try (FileChannel file = FileChannel.open(Files.write(Path.of("hidden"), new byte[9]), READ, WRITE)) {
            function("strlen", of(JAVA_LONG, ADDRESS)).invoke(file.map(FileChannel.MapMode.PRIVATE, 0, 9, ARENA));
        }
    }

    static void wild() throws Throwable {
        malloc(1);
        MemorySegment wild = MemorySegment.ofAddress(4096).reinterpret(8);
        for (Runnable access : List.<Runnable>of(() -> wild.get(JAVA_INT, 0), () -> wild.set(JAVA_INT, 0, 1)))
            try {
                access.run();
            } catch (InternalError e) {
                print(e.getMessage());
            }
    }

    /** No reader may see the memory after it has been freed, and used again. */
    static void closing() throws Throwable {
        AtomicInteger wrong = new AtomicInteger(), refused = new AtomicInteger();
        for (int round = 0; round < 20; round++) {
            Arena arena = Arena.ofShared();
            MemorySegment segment = arena.allocate(8, 8).fill((byte) 1);
            AtomicInteger started = new AtomicInteger();
            List<Thread> readers = new ArrayList<>();
            for (int i = 0; i < 3; i++)
                readers.add(Thread.ofPlatform().start(() -> {
                    started.incrementAndGet();
                    try {
                        while (segment.get(JAVA_BYTE, 0) == 1) {}
                        wrong.incrementAndGet();
                    } catch (IllegalStateException e) {
                        refused.incrementAndGet();
                    }
                }));
            while (started.get() < 3) Thread.yield();
            while (arena.scope().isAlive())
                try {
                    arena.close();
                } catch (IllegalStateException e) {
                    Thread.yield(); // JDK 21 refuses while a thread is inside an access
                }
            ARENA.allocate(8, 8).fill((byte) 2);
            for (Thread reader : readers) reader.join();
        }
        print(wrong, refused);
    }
}
