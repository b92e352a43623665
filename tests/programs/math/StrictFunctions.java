// Every native of StrictMath, bit for bit: special values in full, and seeded arguments as digests.
import java.util.SplittableRandom;
import java.util.stream.LongStream;

public class StrictFunctions {
    static final String[] NAMES = {"sin", "cos", "tan", "asin", "acos", "atan", "log", "log10", "log1p", "expm1",
        "sinh", "cosh", "tanh", "sqrt", "atan2", "IEEEremainder"};
    static final int FIRST_BINARY = 14;

    // Zero, the least and greatest numbers, 1, infinity, quiet and signalling NaNs, and the double nearest of all to a
    // multiple of pi/2.
    static final long[] SPECIALS = {0, 1, 0x000fffffffffffffL, 0x0010000000000000L, 0x3ff0000000000000L,
        0x4000000000000000L, 0x4008000000000000L, 0x7fe0000000000000L, 0x7fefffffffffffffL, 0x7ff0000000000000L,
        0x7ff8000000000000L, 0x7ff8000000001234L, 0x7ff0000000000001L, 0x7506ac5b262ca1ffL};

    // High words at which some algorithm changes its method.
    static final int[] BOUNDARIES = {0x3c600000, 0x3c800000, 0x3c900000, 0x3e200000, 0x3e300000, 0x3e400000,
        0x3fd2bec3, 0x3fd33333, 0x3fd62e42, 0x3fda827a, 0x3fdc0000, 0x3fe00000, 0x3fe59428, 0x3fe60000, 0x3fe6a09e,
        0x3fe90000, 0x3fe921fb, 0x3fef3333, 0x3ff00000, 0x3ff0a2b2, 0x3ff30000, 0x3ff6147a, 0x3ff6a09c, 0x3ff6b851,
        0x3ff921fb, 0x40000000, 0x4002d97c, 0x40038000, 0x40080000, 0x40360000, 0x4043687a, 0x40862e42, 0x408633ce,
        0x413921fb, 0x43400000, 0x44100000};

    static double apply(int function, double x, double y) {
        // Later JDKs combine two NaNs in Java, where HotSpot's tier decides whose bits the result has.
        if (function >= FIRST_BINARY && x != x && y != y && Runtime.version().feature() > 17)
            return 0;
        return switch (function) {
            case 0 -> StrictMath.sin(x);
            case 1 -> StrictMath.cos(x);
            case 2 -> StrictMath.tan(x);
            case 3 -> StrictMath.asin(x);
            case 4 -> StrictMath.acos(x);
            case 5 -> StrictMath.atan(x);
            case 6 -> StrictMath.log(x);
            case 7 -> StrictMath.log10(x);
            case 8 -> StrictMath.log1p(x);
            case 9 -> StrictMath.expm1(x);
            case 10 -> StrictMath.sinh(x);
            case 11 -> StrictMath.cosh(x);
            case 12 -> StrictMath.tanh(x);
            case 13 -> StrictMath.sqrt(x);
            case 14 -> StrictMath.atan2(x, y);
            default -> StrictMath.IEEEremainder(x, y);
        };
    }

    static double near(double x, SplittableRandom random) {
        long reach = 1L << random.nextInt(36);
        return Double.longBitsToDouble(Double.doubleToRawLongBits(x) + random.nextLong(-reach, reach + 1));
    }

    static double draw(SplittableRandom random) {
        double size = switch (random.nextInt(8)) {
            case 0 -> Double.longBitsToDouble(random.nextLong());
            case 1 -> Double.longBitsToDouble(random.nextLong() >>> random.nextInt(10, 64));
            case 2 -> Math.scalb(random.nextDouble(), random.nextInt(-64, 64));
            case 3 -> Math.scalb(random.nextDouble(), random.nextInt(11));
            case 4 -> near((1 + random.nextLong(1L << random.nextInt(40))) * (Math.PI / 2), random);
            case 5 -> near(Double.longBitsToDouble((long) BOUNDARIES[random.nextInt(BOUNDARIES.length)] << 32), random);
            case 6 -> random.nextInt(64) / 4.0;
            default -> random.nextDouble();
        };
        return random.nextBoolean() ? size : -size;
    }

    static double[] specials() {
        return LongStream.of(SPECIALS).flatMap(bits -> LongStream.of(bits, bits | Long.MIN_VALUE))
            .mapToDouble(Double::longBitsToDouble).toArray();
    }

    public static void main(String[] args) {
        int count = args.length > 0 ? Integer.parseInt(args[0]) : 30_000;
        SplittableRandom random = new SplittableRandom(1);
        double[] arguments = new double[count + 1], specials = specials();
        for (int i = 0; i <= count; i++)
            arguments[i] = draw(random);
        for (int function = 0; function < NAMES.length; function++) {
            StringBuilder line = new StringBuilder(NAMES[function]);
            for (double y : function < FIRST_BINARY ? new double[1] : specials)
                for (double x : specials)
                    line.append(' ').append(Long.toHexString(Double.doubleToRawLongBits(apply(function, x, y))));
            long digest = 0;
            for (int i = 0; i < count; i++) {
                long bits = Double.doubleToRawLongBits(apply(function, arguments[i], arguments[i + 1]));
                digest = Long.rotateLeft(digest, 23) * 0x9e3779b97f4a7c15L + bits;
            }
            System.out.println(line.append("\ndigest ").append(digest));
        }
    }
}
