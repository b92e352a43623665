import java.io.*;
import java.util.*;
import java.util.function.*;
import java.util.stream.*;

/** What javac builds on invokedynamic: lambdas, method references and string concatenation. */
public class Lambdas {
    interface Marker {}

    private final int base = 40;

    private IntSupplier capturing(long wide, double real, String text) {
        return () -> base + (int) (wide + real) + text.length();
    }

    static Runnable constant() {
        return () -> {};
    }

    public static void main(String[] args) throws Exception {
        System.out.println(new Lambdas().capturing(1, 0.5, "a").getAsInt() + " " + (constant() == constant()));
        System.out.println(constant().getClass().isHidden() + " " + constant().getClass().getNestHost());
        Function<Integer, int[]> arrays = int[]::new;
        Supplier<List<String>> lists = ArrayList::new;
        ToLongFunction<Integer> widening = Math::abs;
        BiFunction<String, Object, String> varargs = String::format;
        System.out.println(
            arrays.apply(2).length + " " + lists.get() + widening.applyAsLong(-3) + varargs.apply("%s", 4));
        Object marked = (Runnable & Marker) () -> {};
        System.out.println(marked instanceof Marker);

        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        int captured = args.length + 5;
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject((IntUnaryOperator & Serializable) n -> n * captured);
        }
        Object read = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        System.out.println(((IntUnaryOperator) read).applyAsInt(3));

        byte b = -1; char c = '\u2603'; short s = 3; long j = Long.MIN_VALUE; float f = 1e10f; double d = -0.0;
        Object none = null;
        System.out.println("\u0001" + b + c + s + "\u0002" + j + f + d + none + true + 'é' + "\0\ud83d\ude00");
        System.out.println(("lit" + "eral" == "literal") + " " + (("lit" + captured).intern() == "lit5"));
        System.out.println(Stream.of("a", "bb", "cc").collect(Collectors.groupingBy(String::length)));
    }
}
