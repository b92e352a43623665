import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.SoftReference;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.TreeSet;

/** Small programs that each bring one behaviour of the heap about. The argument names one. */
public class Pressure {
    static Object held;

    static void direct() {
        int count = 0;
        for (; count < 20; count++) held = ByteBuffer.allocateDirect(1 << 20);
        System.out.println(count);
    }

    static void names() {
        for (GarbageCollectorMXBean bean : ManagementFactory.getGarbageCollectorMXBeans())
            System.out.println(bean.getName() + new TreeSet<>(java.util.List.of(bean.getMemoryPoolNames())));
    }

    static void sizes() {
        System.out.println(Runtime.getRuntime().totalMemory());
        System.out.println(Runtime.getRuntime().maxMemory());
    }

    static void damage() throws ReflectiveOperationException {
        Class<?> type = Class.forName("sun.misc.Unsafe");
        Field instance = type.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        held = new Object[1];
        type.getMethod("putInt", Object.class, long.class, int.class).invoke(instance.get(null), held, 16, 8);
        System.gc();
    }

    static void soft() {
        SoftReference<Object> reference = new SoftReference<>(new byte[1000]);
        for (int round = 0; round < 4; round++) {
            for (int i = 0; i < 1_000_000; i++) held = null;
            System.gc();
        }
        System.out.println(reference.get() == null ? "cleared" : "kept");
    }

    /** Leaves 8 MB alive between 8 MB of small holes, and asks for 6 MB in one piece. */
    static void holes() {
        Object[] pieces = new Object[16 << 10];
        for (int i = 0; i < pieces.length; i++) pieces[i] = new byte[1000];
        for (int i = 0; i < pieces.length; i += 2) pieces[i] = null;
        for (int i = 0; i < 1_000_000; i++) held = new byte[16];
        held = new Object[] {pieces, new byte[6 << 20]};
    }

    /** Leaves a small object in every 20 KB of a 16 MB heap, and then holds arrays of ever other sizes beside them. */
    static void islands() {
        Object[] pieces = new Object[1300];
        for (int i = 0; i < pieces.length; i++) pieces[i] = new byte[i % 2 == 0 ? 8 : 20_000];
        for (int i = 1; i < pieces.length; i += 2) pieces[i] = null;
        for (int i = 0; i < 60; i++) pieces[i % 3 * 2 + 1] = new byte[(1 << 20) + i * 20_000];
        try {
            for (int i = 1; i < pieces.length; i += 2) pieces[i] = new byte[1 << 20];
        } catch (OutOfMemoryError error) {
            long bytes = 0;
            for (Object piece : pieces) bytes += piece == null ? 0 : ((byte[]) piece).length;
            pieces = null;
            System.out.println(bytes >> 20);
        }
    }

    /** Makes arrays of 3 MB, of which only every tenth is referred to from an old object for a while. */
    static void humongous() {
        Object[] old = new Object[1];
        System.gc();
        for (int i = 0; i < 100; i++) {
            byte[] large = new byte[3 << 20];
            large[i] = 1;
            if (i % 10 == 0) old[0] = large;
            if (((byte[]) old[0])[i - i % 10] != 1) throw new AssertionError();
        }
    }

    /** Keeps 8 MB for good, and makes 200 MB of garbage. */
    static void settled() {
        Object[] kept = new Object[1 << 18];
        for (int i = 0; i < kept.length; i++) kept[i] = new int[4];
        for (int i = 0; i < 200_000; i++) held = new byte[1000];
        held = kept;
    }

    /** Keeps less than it drops, until memory runs out. */
    static void creep() {
        try {
            for (; ; ) held = new Object[] {held, new byte[100].clone(), new byte[100].length};
        } catch (OutOfMemoryError error) {
            held = null;
            System.out.println(error.getMessage());
        }
    }

    public static void main(String[] arguments) throws ReflectiveOperationException {
        Pressure.class.getDeclaredMethod(arguments[0]).invoke(null);
    }
}
