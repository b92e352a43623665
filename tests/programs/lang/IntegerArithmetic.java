/** Every int and long instruction on every pair of edge values, also with a constant operand. */
public class IntegerArithmetic {
    static final long[] EDGES = {0, 1, -1, 2, -2, 7, 31, 32, 33, 63, 64, -64, 127, 128, 255, 32767, 32768, 65535, 65536,
        Integer.MAX_VALUE, Integer.MIN_VALUE, 1L << 31, 1L << 32, 0x123456789abcdefL, Long.MAX_VALUE, Long.MIN_VALUE};

    static long[] ofInts(int a, int b) {
        int stepped = a;
        stepped += 127;
        stepped -= 32768;
        return new long[] {a + b, a - b, a * b, b == 0 ? 0 : a / b, b == 0 ? 0 : a % b, -a, a << b, a >> b, a >>> b,
            a & b, a | b, a ^ b, (byte) a, (char) a, (short) a, stepped, a + 1, 5 - a, a * -3, a / -1, a % -1, a / 8,
            a % 8, a / Integer.MIN_VALUE, a << 33, a >> -1, a >>> 32, 1 << b, a & -256, a | 70000, ~a, a++ + a, a - a--,
            a < b ? 1 : 0, a <= b ? 1 : 0, a > b ? 1 : 0, a >= b ? 1 : 0, a == b ? 1 : 0, a != b ? 1 : 0, a < 0 ? 1 : 0,
            a <= 0 ? 1 : 0, a > 0 ? 1 : 0, a >= 0 ? 1 : 0, a == 0 ? 1 : 0, a != 0 ? 1 : 0, 31 < a ? 1 : 0,
            a >= -64 ? 1 : 0, a + (a = b) + a};
    }

    static long[] ofLongs(long a, long b) {
        int count = (int) b;
        return new long[] {a + b, a - b, a * b, b == 0 ? 0 : a / b, b == 0 ? 0 : a % b, -a, a << count, a >> count,
            a >>> count, a & b, a | b, a ^ b, (int) a, a + 1, 1 - a, a / -1, a % -1, a / 16, a % 16, a << 65, a >> 63,
            a >>> 64, a & 0xffffffffL, a & -2, a * 0x100000001L, a < b ? 1 : 0, a <= b ? 1 : 0, a > b ? 1 : 0,
            a >= b ? 1 : 0, a == b ? 1 : 0, a != b ? 1 : 0, a < 0 ? 1 : 0, a == 1 ? 1 : 0, a + (a = b) + a};
    }

    public static void main(String[] args) {
        long[][] digests = {ofInts(0, 0), ofLongs(0, 0)};
        for (long a : EDGES) {
            for (long b : EDGES) {
                long[][] results = {ofInts((int) a, (int) b), ofLongs(a, b)};
                for (int kind = 0; kind < 2; kind++) {
                    for (int i = 0; i < results[kind].length; i++) {
                        digests[kind][i] = digests[kind][i] * 1000003 + results[kind][i];
                    }
                }
            }
        }
        for (long[] kind : digests) {
            for (int i = 0; i < kind.length; i++) {
                System.out.println(i + " " + kind[i]);
            }
        }
        int zero = args.length;
        Show.value("idiv", () -> 1 / zero);
        Show.value("irem", () -> 1 % zero);
        Show.value("ldiv", () -> 1L / zero);
        Show.value("lrem", () -> 1L % zero);
        Show.value("by a constant zero", () -> zero / 0);
    }
}
