import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import sun.misc.Unsafe;

/** Reads addresses and headers as numbers, often enough to be compiled, and with "plain" only what is no address. */
public class Addresses {
    static Object garbage, kept = new Object();
    static int number = 7;
    int before = 1;
    Object field = new Object();

    public static void main(String[] arguments) throws ReflectiveOperationException {
        Field instance = Unsafe.class.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        Unsafe unsafe = (Unsafe) instance.get(null);
        Addresses holder = new Addresses();
        Object[] array = {holder};
        Object weak = new WeakReference<>(array);
        byte[] bytes = new byte[16], header = new byte[16];
        long before = unsafe.objectFieldOffset(Addresses.class.getDeclaredField("before"));
        long field = unsafe.objectFieldOffset(Addresses.class.getDeclaredField("field"));
        long kept = unsafe.staticFieldOffset(Addresses.class.getDeclaredField("kept"));
        long number = unsafe.staticFieldOffset(Addresses.class.getDeclaredField("number"));
        long sum = 0;
        for (int i = 0; i < 2000; i++) {
            garbage = new byte[10_000];
            sum += unsafe.getInt(holder, before) + unsafe.getLong(bytes, 16L) + unsafe.getInt(array, 12L)
                    + unsafe.getInt(Addresses.class, number);
            if (arguments.length > 0) continue;
            unsafe.copyMemory(bytes, 0, header, 16, 16);
            sum = 31 * sum + unsafe.getInt(array, 16L) + unsafe.getLong(holder, before) + unsafe.getShort(holder, field)
                    + unsafe.getLong(holder, 0L) + unsafe.getByte(bytes, 4L) + unsafe.getInt(weak, 12L)
                    + unsafe.getInt(Addresses.class, kept) + header[4];
        }
        System.out.println(sum);
    }
}
