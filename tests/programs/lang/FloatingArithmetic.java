/** Every float and double instruction and conversion on every pair of edge values. */
public class FloatingArithmetic {
    static final double[] EDGES = {0.0, -0.0, 1, -1, 0.1, 0.5, -1.5, 2.5, 3, 1e-310, Double.MIN_VALUE, Float.MIN_VALUE,
        Float.MAX_VALUE, Double.MAX_VALUE, 16777217, 2147483647.5, 2147483648.0, -2147483649.0, 0x1p63, -0x1p63, 1e19,
        Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN};

    static double[] ofFloats(float a, float b) {
        return new double[] {a + b, a - b, a * b, a / b, a % b, -a, a * b + a, a + 0f, a * 1f, 2f - a, (int) a,
            (long) a >> 11, (long) a & 2047, (char) a, (byte) a, a < b ? 1 : 0, a <= b ? 1 : 0, a > b ? 1 : 0,
            a >= b ? 1 : 0, a == b ? 1 : 0, a != b ? 1 : 0, !(a < b) ? 1 : 0, !(a >= b) ? 1 : 0, Math.min(a, b),
            Math.abs(a), Math.round(a), Math.fma(a, b, -a * b), Math.fma(a, a, b)};
    }

    static double[] ofDoubles(double a, double b) {
        return new double[] {a + b, a - b, a * b, a / b, a % b, -a, a * b + a, a + 0.0, 1.0 / a, (float) a, (int) a,
            (long) a >> 11, (long) a & 2047, (short) a, a < b ? 1 : 0, a <= b ? 1 : 0, a > b ? 1 : 0, a >= b ? 1 : 0,
            a == b ? 1 : 0, a != b ? 1 : 0, !(a > b) ? 1 : 0, !(a <= b) ? 1 : 0, Math.max(a, b), Math.sqrt(a),
            Math.floor(a), Math.rint(a), Math.round(a), Math.fma(a, b, -a * b), Math.fma(a, a, b)};
    }

    public static void main(String[] args) {
        long[][] digests = new long[2][ofDoubles(0, 0).length];
        for (double a : EDGES) {
            for (double b : EDGES) {
                double[][] results = {ofFloats((float) a, (float) b), ofDoubles(a, b)};
                for (int kind = 0; kind < 2; kind++) {
                    for (int i = 0; i < results[kind].length; i++) {
                        digests[kind][i] = Long.rotateLeft(digests[kind][i] * 31, 7)
                            + Double.doubleToLongBits(results[kind][i]);
                    }
                }
            }
        }
        for (long[] kind : digests) {
            for (int i = 0; i < kind.length; i++) {
                System.out.println(i + " " + kind[i]);
            }
        }
        // The last of these rounds wrongly if it becomes a double first.
        for (long whole :
            new long[] {16777217, Integer.MIN_VALUE, Long.MAX_VALUE, (1L << 53) + 1, 0x4000004000000001L}) {
            System.out.println(
                (float) whole + " " + (double) whole + " " + (float) (int) whole + " " + (double) (int) whole);
        }
    }
}
