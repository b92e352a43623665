import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;
import sun.misc.Unsafe;

/** Seeded reads, writes and copies of every width, in the heap and off it; and Unsafe's dealings with classes. */
public class UnsafeAccess {
    static final int BYTES = 256;
    static Unsafe unsafe;
    static String shared = "static";
    Object field = "first";
    int count = 7;

    static class Lazy {
        static {
            System.out.print("initialised ");
        }

        int value = 1;
    }

    static long shuffle(Object base, long start) {
        Random random = new Random(5);
        long sum = 0;
        unsafe.setMemory(base, start, BYTES, (byte) 0x5a);
        for (int step = 0; step < 5000; step++) {
            long at = start + random.nextInt(BYTES - 32), aligned = at & -8, value = random.nextLong();
            switch (random.nextInt(9)) {
                case 0 -> unsafe.putByte(base, at, (byte) value);
                case 1 -> unsafe.putChar(base, at, (char) value);
                case 2 -> unsafe.putInt(base, at, (int) value);
                case 3 -> unsafe.putLong(base, at, value);
                case 4 -> unsafe.putDouble(base, at, value);
                case 5 -> unsafe.copyMemory(base, at, base, start + random.nextInt(BYTES - 32), random.nextInt(32));
                case 6 -> sum += unsafe.getAndAddLong(base, aligned, value);
                case 7 -> sum += unsafe.compareAndSwapInt(base, aligned, unsafe.getInt(base, aligned) | 1, step) ? 1 : 0;
                default -> sum += unsafe.getShort(base, at) + unsafe.getChar(base, at) + unsafe.getByte(base, at);
            }
            sum = sum * 31 + unsafe.getLong(base, at);
        }
        return sum;
    }

    static void memory() {
        System.out.println(shuffle(new byte[BYTES], Unsafe.ARRAY_BYTE_BASE_OFFSET));
        long address = unsafe.allocateMemory(BYTES);
        System.out.println(shuffle(null, address));
        address = unsafe.reallocateMemory(address, 1 << 20);
        System.out.println(unsafe.getLong(address + 64));
        unsafe.freeMemory(address);
        Show.value("nothing", () -> unsafe.allocateMemory(0));
        Show.value("negative", () -> unsafe.allocateMemory(-8));
        Show.value("too much", () -> unsafe.allocateMemory(1L << 60));

        ByteBuffer swapped = ByteBuffer.allocateDirect(80).order(ByteOrder.BIG_ENDIAN);
        swapped.asIntBuffer().put(new Random(1).ints(20).toArray());
        long[] longs = new long[10];
        char[] chars = new char[40];
        swapped.asLongBuffer().get(longs);
        swapped.asCharBuffer().get(chars);
        System.out.println(Arrays.toString(longs) + Arrays.hashCode(chars));
        Show.action("clean a slice", () -> unsafe.invokeCleaner(swapped.slice()));
        Show.action("clean", () -> unsafe.invokeCleaner(swapped));
    }

    static void objects() throws Exception {
        UnsafeAccess holder = new UnsafeAccess();
        long offset = unsafe.objectFieldOffset(UnsafeAccess.class.getDeclaredField("field"));
        System.out.println(unsafe.compareAndSwapObject(holder, offset, "other", "second"));
        System.out.println(unsafe.compareAndSwapObject(holder, offset, "first", "second"));
        System.out.println(unsafe.getAndSetObject(holder, offset, new StringBuilder("young")));
        System.gc();
        System.out.println(holder.field);
        Field field = UnsafeAccess.class.getDeclaredField("shared");
        unsafe.putObjectVolatile(unsafe.staticFieldBase(field), unsafe.staticFieldOffset(field), "changed");
        System.out.println(shared);
        Show.value("static as instance", () -> unsafe.objectFieldOffset(field));
        Show.value("no constructor", () -> ((Lazy) unsafe.allocateInstance(Lazy.class)).value);
        for (Class<?> type : new Class<?>[] {Number.class, Runnable.class, int.class, int[].class, Class.class})
            Show.value("allocate", () -> unsafe.allocateInstance(type));
        for (Class<?> type : new Class<?>[] {boolean[].class, char[].class, double[].class, String[][].class})
            System.out.println(unsafe.arrayBaseOffset(type) + " " + unsafe.arrayIndexScale(type));
        Show.action("throw", () -> unsafe.throwException(new Exception("checked")));
    }

    public static void main(String[] args) throws Exception {
        Field instance = Unsafe.class.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        unsafe = (Unsafe) instance.get(null);
        memory();
        objects();
    }
}
