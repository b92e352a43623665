// options: -Xss256k
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** StackOverflowError by each road, after which locks are free and the thread goes on. */
public class Overflows {
    static int depth, unwound;

    static void plain() {
        depth++;
        plain();
    }

    static synchronized void locked() {
        depth++;
        try {
            locked();
        } finally {
            unwound++;
        }
    }

    static void reflective() throws Throwable {
        try {
            Overflows.class.getDeclaredMethod("reflective").invoke(null);
        } catch (java.lang.reflect.InvocationTargetException e) {
            throw e.getCause();
        }
    }

    static void throughHandle() throws Throwable {
        MethodHandles.lookup()
            .findStatic(Overflows.class, "throughHandle", MethodType.methodType(void.class))
            .invokeExact();
    }

    static int depthWith(long stackBytes) throws InterruptedException {
        depth = 0;
        Thread thread = new Thread(null, Overflows::plain, "diver", stackBytes);
        thread.setUncaughtExceptionHandler((dead, thrown) -> System.out.println(thrown.getStackTrace().length));
        thread.start();
        thread.join();
        return depth;
    }

    public static void main(String[] args) throws Exception {
        Show.action("locked", Overflows::locked);
        System.out.println((depth == unwound) + " " + Thread.holdsLock(Overflows.class));
        Show.action("plain", Overflows::plain);
        Show.action("reflective", Overflows::reflective);
        Show.action("handle", Overflows::throughHandle);
        java.util.List<Object> cycle = new java.util.ArrayList<>();
        cycle.add(cycle);
        Show.value("library", cycle::hashCode);
        System.out.println(depthWith(16 << 20) > 4 * depthWith(0));
    }
}
