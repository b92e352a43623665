// Every conversion of an argument or array element, and calls before and after reflection generates its accessors.
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.IntSupplier;

public class ReflectiveCalls {
    static boolean same(boolean value) { return value; }
    static byte same(byte value) { return value; }
    static char same(char value) { return value; }
    static short same(short value) { return value; }
    static int same(int value) { return value; }
    static long same(long value) { return value; }
    static float same(float value) { return value; }
    static double same(double value) { return value; }
    static String same(String value) { return value; }

    private ReflectiveCalls(long wide, int narrow) {
        if (wide < narrow) {
            throw new IllegalStateException();
        }
    }

    private String secret(double wide, int narrow) {
        return wide + " " + narrow;
    }

    static void show(Callable<?> action) {
        try {
            System.out.println(action.call());
        } catch (Exception e) {
            System.out.println(e + " " + e.getCause());
        }
    }

    static void conversions() throws Exception {
        Object[] values = {true, (byte) -2, '\ufffe', (short) -3, -16777217, Long.MIN_VALUE + 1, 0.1f, 0.1, "text", null};
        for (Class<?> type : new Class<?>[] {boolean.class, byte.class, char.class, short.class, int.class, long.class,
                 float.class, double.class, String.class}) {
            Method same = ReflectiveCalls.class.getDeclaredMethod("same", type);
            Object array = Array.newInstance(type, 1);
            for (Object value : values) {
                show(() -> Objects.hashCode(same.invoke(null, new Object[] {value})));
                show(() -> {
                    Array.set(array, 0, value);
                    return Objects.hashCode(Array.get(array, 0));
                });
            }
            show(() -> Array.getLong(array, 0));
            show(() -> Array.getFloat(array, 0));
            show(() -> Array.getChar(array, 1));
        }
    }

    public static void main(String[] arguments) throws Exception {
        conversions();
        show(() -> Array.getLength("text"));
        show(() -> Array.newInstance(void.class, 1));
        show(() -> Array.newInstance(int.class, -1));
        show(() -> Array.newInstance(int.class, 1, -2));
        show(() -> Array.newInstance(int.class, new int[0]));
        show(() -> Array.newInstance(int[].class, new int[255]));
        show(() -> java.util.Arrays.deepToString((Object[]) Array.newInstance(String[].class, 2, 1)));

        Method secret = ReflectiveCalls.class.getDeclaredMethod("secret", double.class, int.class);
        var constructor = ReflectiveCalls.class.getDeclaredConstructor(long.class, int.class);
        show(() -> secret.invoke("text", 1, 2));
        show(() -> constructor.newInstance(1));
        for (int i = 0; i < 20; i++) {
            int round = i;
            show(() -> secret.invoke(constructor.newInstance(round % 7, 1), round, 'a'));
        }
        Object proxy = Proxy.newProxyInstance(null, new Class<?>[] {IntSupplier.class}, (self, method, given) -> 7);
        show(() -> IntSupplier.class.getMethod("getAsInt").invoke(proxy));
    }
}
