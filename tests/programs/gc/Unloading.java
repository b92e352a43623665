// options: -Xmx32m
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

/** A loader lives while an instance, a mirror or an array needs it, and its metadata is then given back.
 * With an argument it also fills the metaspace. */
public class Unloading {
    static byte[] bytes;
    static Object held;
    static WeakReference<Object> witness;

    public static class Guest implements Runnable {
        static final int[] STATE = {42};

        public void run() {
            System.out.println(STATE[0]);
        }
    }

    static class Loader extends ClassLoader {
        Class<?> define() {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    static Class<?> load() {
        Loader loader = new Loader();
        witness = new WeakReference<>(loader);
        return loader.define();
    }

    static void report(String what) {
        System.gc();
        System.out.print(what);
        System.out.println(witness.get() == null ? " unloaded" : " alive");
    }

    static void holdInstance() throws ReflectiveOperationException {
        held = load().getConstructor().newInstance();
    }

    static void holdArray() {
        held = java.lang.reflect.Array.newInstance(load(), 0);
    }

    static void holdHidden(boolean initialised) throws ReflectiveOperationException {
        held = MethodHandles.lookup().defineHiddenClass(bytes, initialised).lookupClass();
        witness = new WeakReference<>(held);
    }

    static int loadUntilFull() {
        List<Object> kept = new ArrayList<>();
        try {
            for (; ; ) kept.add(load());
        } catch (OutOfMemoryError error) {
            int count = kept.size();
            kept.clear();
            System.out.println(error.getMessage());
            return count;
        }
    }

    public static void main(String[] arguments) throws Exception {
        try (InputStream in = Unloading.class.getResourceAsStream("Unloading$Guest.class")) {
            bytes = in.readAllBytes();
        }
        holdInstance();
        report("instance");
        ((Runnable) held).run();
        held = held.getClass();
        report("mirror");
        held = null;
        report("nothing");
        holdArray();
        report("array");
        held = null;
        report("nothing");
        for (boolean initialised : new boolean[] {false, true}) {
            holdHidden(initialised);
            report("hidden");
            held = null;
            report("nothing");
        }
        if (arguments.length == 0) return;
        for (int left = 2 * loadUntilFull(); left > 0; left--) load();
        report("twice as many");
    }
}
