import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.concurrent.Callable;

/** Goes through JNI's functions with functions.c, and prints what they do. */
public class Functions {
    static class Base {
        boolean z; byte b; char c; short s; int i; long j; float f; double d; Object l;
        static long shared;

        Base() { }
        Base(int i, float f, String l) { this.i = i; this.f = f; this.l = l; }
        String who() { return "base"; }
        @Override public String toString() { return z + " " + b + " " + (int) c + " " + s + " " + i + " " + j + " " + f + " " + d + " " + l + " " + shared; }
    }

    static class Derived extends Base {
        @Override String who() { return "derived"; }
    }

    static class Defined { }

    static String all(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object l) {
        return z + " " + b + " " + (int) c + " " + s + " " + i + " " + j + " " + f + " " + d + " " + l;
    }

    static float half(float value) { return value / 2; }
    static int down(int depth) { return depth == 0 ? 0 : recurse(depth - 1) + 1; }
    static void fail() { throw new IllegalStateException("from Java"); }

    static native String echo(int form, boolean z, byte b, char c, short s, int i, long j, float f, double d, Object l);
    static native double many(double a, double b, double c, double d, double e, double f, double g, double h, double i, float j);
    static native byte narrow(byte value);
    static native char narrow(char value);
    static native boolean narrow(int value);
    static native float narrow(float[] values);
    static native int é_$();
    synchronized native boolean holdsLock();
    static native int recurse(int depth);
    static native String who(Base base, boolean exactly);
    static native Base construct();
    static native void bump(Base base);
    static native String strings(String text);
    static native void arrays(int[] values, int mode);
    static native void critical(byte[] from, long[] to);
    static native Object[] objects(Object first);
    static native Object failure(int which, Object subject);
    static native Throwable caught();
    static native String classes(Object object, Class<?> type);
    static native Class<?> define(ClassLoader loader, byte[] file);
    static native Object[] reflect(Method method, Field field);
    static native String references(Object object);
    static native boolean weakIsCleared();
    static native boolean lock(Object object);
    static native long invert(Object buffer);
    static native void invertKept();
    static native ByteBuffer ownBuffer();
    static native int sum(long address, int length);
    static native int sumOwn();
    static native int registered();
    static native void register(boolean on);
    static native void absent(int[] values, String text);

    static void show(String what, Callable<Object> action) {
        try {
            Object result = action.call();
            System.out.println(what + ": " + (result instanceof Object[] array ? Arrays.toString(array) : result));
        } catch (Throwable thrown) {
            System.out.println(what + " threw " + thrown);
        }
    }

    static void calls() {
        for (int form : new int[] {0, 1, 2})
            show("echo", () -> echo(form, true, (byte) -2, '\uffee', (short) -4, -5, Long.MIN_VALUE + 6, 7.5f, -8.25, "nine"));
        show("many", () -> many(1, 2, 3, 4, 5, 6, 7, 8, 9, 10));
        show("narrow", () -> narrow((byte) 127) + " " + (int) narrow('\0') + " " + narrow(2) + " " + narrow(256) + " " + narrow(new float[] {3}));
        show("escaped name", Functions::é_$);
        show("synchronized", () -> new Functions().holdsLock());
        show("recursion", () -> recurse(100));
        show("endless recursion", () -> recurse(-1));
        show("dispatch", () -> who(new Derived(), false) + " " + who(new Derived(), true));
        show("null receiver", () -> who(null, false));
        show("unregistered", Functions::registered);
        register(true);
        show("registered", Functions::registered);
        register(false);
        show("unregistered again", Functions::registered);
        show("absent", () -> { absent(null, null); return null; });
    }

    static void members() throws Exception {
        Base base = construct();
        bump(base);
        System.out.println(base);
        System.out.println(classes(new Derived(), Base.class) + classes("", Comparable.class) + classes(new int[0], Object[].class));
        byte[] file = Functions.class.getResourceAsStream("Functions$Defined.class").readAllBytes();
        ClassLoader loader = new ClassLoader(null) { };
        show("define", () -> define(loader, file).getClassLoader() == loader);
        show("define rubbish", () -> define(loader, new byte[] {1, 2, 3, 4, 5, 6, 7, 8}));
        show("reflect", () -> reflect(Base.class.getDeclaredMethod("who"), Base.class.getDeclaredField("shared")));
        System.out.println(references(new Object()));
        System.gc();
        show("weak", Functions::weakIsCleared);
        show("lock", () -> lock(new Object()));
        for (int which = 0; which < 21; which++) {
            int chosen = which;
            show("failure " + which, () -> failure(chosen, chosen < 9 ? new int[3] : chosen < 11 ? new String[2][] : "text"));
        }
        System.out.println(caught());
    }

    static void contents() {
        System.out.println(strings("a\0é€\ud83d\ude00z").chars().mapToObj(Integer::toHexString).toList());
        for (int mode = 0; mode < 3; mode++) {
            int[] values = {1, 2, 3, 4};
            arrays(values, mode);
            System.out.println(Arrays.toString(values));
        }
        long[] widened = new long[3];
        critical(new byte[] {-1, 0, 1}, widened);
        System.out.println(Arrays.toString(widened));
        show("objects", () -> objects("x"));
    }

    static void buffers() throws Exception {
        Field instance = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        sun.misc.Unsafe unsafe = (sun.misc.Unsafe) instance.get(null);
        ByteBuffer own = ownBuffer();
        own.putInt(4, own.getInt(0) + 1);
        System.out.println(own.capacity() + " " + own.getLong(0) + " " + sumOwn());
        long address = unsafe.allocateMemory(16);
        unsafe.setMemory(address, 16, (byte) 3);
        System.out.println(sum(address, 16) + " " + unsafe.getByte(address));

        ByteBuffer direct = ByteBuffer.allocateDirect(8).putLong(0, 0x0102030405060708L);
        System.out.println(invert(direct.slice(2, 4)) + " " + Long.toHexString(direct.getLong(0)) + " " + invert(ByteBuffer.allocate(1)));
        invertKept();
        own.put(0, direct, 0, 8);
        System.out.println(Long.toHexString(direct.getLong(0)) + " " + sumOwn());

        Path path = Files.write(Path.of("mapped"), new byte[] {1, 2, 3});
        try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            System.out.println(invert(channel.map(FileChannel.MapMode.READ_WRITE, 1, 2)));
            channel.write(direct, 3);
        }
        System.out.println(Arrays.toString(Files.readAllBytes(path)));
    }

    public static void main(String[] arguments) throws Exception {
        System.loadLibrary("functions");
        calls();
        members();
        contents();
        buffers();
    }
}
