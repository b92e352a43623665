import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntUnaryOperator;

/** Dropped KIND COUNT: defines, runs and drops classes, each with names and a literal of its own. */
public class Dropped {
    public interface Shape {
        int sides(Dropped owner, long a, long b, int round);
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    static String template;

    static byte[] numbered(int round) {
        return template.replace("00000000", Integer.toString(10000000 + round)).getBytes(StandardCharsets.ISO_8859_1);
    }

    static Shape make(String kind, int round) throws Exception {
        if (kind.equals("proxy"))
            return (Shape) Proxy.newProxyInstance(new Loader(), new Class<?>[] {Shape.class}, (p, m, a) -> a == null ? "p" + round : 3);
        Class<?> made = kind.equals("hidden")
            ? MethodHandles.lookup().defineHiddenClass(numbered(round), true).lookupClass()
            : new Loader().define(numbered(round));
        var constructor = made.getDeclaredConstructor();
        constructor.setAccessible(true);
        return (Shape) constructor.newInstance();
    }

    public static void main(String[] args) throws Exception {
        String name = args[0].equals("lambda") ? "Lambda00000000.class" : "Plain00000000.class";
        template = new String(Dropped.class.getResourceAsStream(name).readAllBytes(), StandardCharsets.ISO_8859_1);
        Throwable kept = null;
        try {
            make("loader", 0).sides(null, 0, 0, 0);
        } catch (NullPointerException e) {
            kept = e;
        }
        var dropped = new WeakReference<>(make(args[0], 1).toString().intern());
        long sum = 0;
        for (int round = 2; round < Integer.parseInt(args[1]); round++) {
            sum += make(args[0], round).sides(new Dropped(), 1, 2, round);
            if (round % 500 == 0 && args.length == 2)
                System.gc();
        }
        System.out.println(sum + " " + kept.getStackTrace()[0] + " " + dropped.get());
        for (String line : Files.readAllLines(Path.of("/proc/self/status")))
            if (line.startsWith("VmHWM"))
                System.err.println(line);
    }
}

class Plain00000000 implements Dropped.Shape {
    static int calls00000000;

    public int sides(Dropped owner, long a, long b, int round) {
        owner.getClass();
        CharSequence text = toString();
        for (int i = 0; i < 300; i++)
            calls00000000 += text.charAt(i % 16);
        try {
            switch (round % 4) {
                case 0: return calls00000000;
                case 1: return 1 / (round % 4 - 1);
                case 2: return new Plain00000000[round % 5].length;
                default: return sides(owner, b, a, round + 1);
            }
        } catch (ArithmeticException e) {
            return e.getStackTrace().length > 0 ? getClass().getName().length() / 100 : -1;
        }
    }

    public String toString() {
        return "literal 00000000";
    }
}

class Lambda00000000 implements Dropped.Shape {
    public int sides(Dropped owner, long a, long b, int round) {
        owner.getClass();
        IntUnaryOperator length = n -> ("round " + n + a).length();
        return length.applyAsInt(round);
    }

    public String toString() {
        return "literal 00000000";
    }
}
