import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Access modes on fields, elements and views, for narrow, wide and reference types. */
public class VarHandleModes {
    static long wide;
    byte narrow, neighbour = 9;
    double real;
    String text;
    final int fixed = 1;

    public static void main(String[] args) throws Exception {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        Class<?> type = VarHandleModes.class;
        VarHandleModes self = new VarHandleModes();
        VarHandle wide = lookup.findStaticVarHandle(type, "wide", long.class);
        VarHandle narrow = lookup.findVarHandle(type, "narrow", byte.class);
        VarHandle real = lookup.findVarHandle(type, "real", double.class);
        VarHandle text = lookup.findVarHandle(type, "text", String.class);
        wide.setRelease(1L << 40);
        System.out.println(
            (long) wide.getAndAdd(1L) + " " + (long) wide.getAndBitwiseXor(-1L) + " " + wide.getOpaque());
        System.out.println(narrow.compareAndSet(self, (byte) 0, (byte) -1) + " " + narrow.getAndAdd(self, (byte) 2)
            + " " + narrow.compareAndExchange(self, (byte) 5, (byte) 6) + " " + self.narrow + " " + self.neighbour);
        System.out.println(real.compareAndSet(self, -0.0, 1.0) + " " + real.getAndAdd(self, 0.5) + " " + self.real);
        System.out.println(text.getAndSet(self, "a") + " " + text.compareAndSet(self, new String("a"), "b") + " "
            + text.compareAndExchangeAcquire(self, "a", "c") + " " + text.getVolatile(self));
        VarHandle.fullFence();
        Show.action("final", () -> lookup.findVarHandle(type, "fixed", int.class).set(self, 2));
        Show.action("arity", () -> text.set(self));
        Show.action("class", () -> text.set(self, (Object) 1));
        Show.value("null", () -> text.get((VarHandleModes) null));
        Show.value("exact", () -> wide.withInvokeExactBehavior().get());
        Show.action("as a handle", () -> System.out.print(text.toMethodHandle(VarHandle.AccessMode.GET).invoke(self)));

        VarHandle element = MethodHandles.arrayElementVarHandle(Object[].class);
        Object[] strings = new String[1];
        Show.value("element", () -> element.compareAndSet(strings, 0, null, "x") + " " + strings[0]);
        Show.action("store", () -> element.setVolatile(strings, 0, 1));
        Show.value("index", () -> element.getAcquire(strings, 1));

        byte[] bytes = new byte[16];
        VarHandle view = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
        view.set(bytes, 3, 0x0102030405060708L);
        System.out.println(java.util.Arrays.toString(bytes) + view.getVolatile(bytes, 8));
        Show.value("misaligned", () -> view.getVolatile(bytes, 3));
        ByteBuffer direct = ByteBuffer.allocateDirect(8);
        VarHandle ints = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
        System.out.println(
            ints.getAndAdd(direct, 4, 258) + " " + ints.compareAndSet(direct, 0, 0, -1) + " " + direct.getLong());
    }
}
