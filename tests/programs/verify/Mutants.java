import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Random;

/** Changes one byte of a compiled class at a time, from a seed. Arguments: how many mutants, and the seed. */
public class Mutants {
    /* Each sample has its code in one method, since the order in which HotSpot verifies methods is an accident. */
    static final class Loops extends java.io.FilterInputStream {
        long total;

        Loops(int[] numbers, Object thing, double[][] grid) throws IOException {
            super(numbers == null ? null : new java.io.ByteArrayInputStream(new byte[numbers.length]));
            for (int number : numbers) {
                switch (number) {
                    case 1, 2, 3 -> total += in.read() << number;
                    case 4 -> grid[number][0] *= total++;
                    default -> thing = number > 9 ? new StringBuilder("x") : thing instanceof String s ? s.trim() : null;
                }
            }
            try {
                synchronized (thing) {
                    total = ((List<?>) thing).size() + (long) grid[0][0];
                }
            } catch (IllegalStateException | ArithmeticException failure) {
                throw new IOException(failure);
            } finally {
                grid = new double[2][3];
            }
        }
    }

    interface Constants {
        long LIMIT = 1L << 40;
        String NAME = "name";

        @Deprecated
        static <E extends Number> Runnable make(E value, int key) throws Exception {
            float scale = switch (key) { case 10 -> 1.5f; case 1000 -> value.floatValue(); default -> key / 3f; };
            Number chosen = scale > 2 ? Long.valueOf(LIMIT) : value;
            return scale < 0 ? chosen::hashCode : System.out::println;
        }
    }

    public static void main(String[] args) throws IOException {
        int count = args.length > 0 ? Integer.parseInt(args[0]) : 600;
        Random random = new Random(args.length > 1 ? Long.parseLong(args[1]) : 1);
        for (String name : List.of("Mutants$Loops", "Mutants$Constants")) {
            byte[] original;
            try (InputStream in = Mutants.class.getResourceAsStream(name + ".class")) {
                original = in.readAllBytes();
            }
            for (int i = 0; i < count / 2; i++) {
                byte[] mutant = original.clone();
                if (name.endsWith("Loops"))
                    mutant[7] = (byte) new int[] {49, 50, 61}[random.nextInt(3)];
                int at = random.nextInt(4) == 0 ? random.nextInt(mutant.length)
                                                : mutant.length - 1 - random.nextInt(mutant.length / 2);
                int step = random.nextBoolean() ? 1 : -1;
                mutant[at] = (byte) (random.nextBoolean() ? mutant[at] + step : 1 + random.nextInt(127 + at % 2 * 75));
                System.out.println(i + " @" + at + " " + ClassBuilder.verdict(name, mutant));
            }
        }
    }
}
