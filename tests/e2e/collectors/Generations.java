/** The classic demonstrations of where objects end up, for -Xms20m -Xmx20m -Xmn10m. The log at exit shows the result. */
public class Generations {
    static final int MB = 1 << 20;
    static final byte[][] kept = new byte[8][];

    static void keep(int index, int bytes) {
        kept[index] = null;
        kept[index] = new byte[bytes];
    }

    static void churn(int times) {
        for (int i = 0; i < times; i++) keep(7, 3 * MB);
        kept[7] = null;
    }

    public static void main(String[] arguments) {
        // Whatever the JVM allocated while it started is out of the way from here on.
        System.gc();
        switch (arguments[0]) {
            case "eden" -> {
                for (int i = 0; i < 3; i++) keep(i, 2 * MB);
            }
            case "overflow" -> {
                for (int i = 0; i < 3; i++) keep(i, 2 * MB);
                keep(3, 4 * MB);
            }
            case "large" -> keep(0, 4 * MB);
            case "ageing" -> {
                keep(0, MB / 4);
                churn(5);
            }
            case "crowd" -> {
                keep(0, MB / 3);
                keep(1, MB / 3);
                churn(5);
            }
            case "guarantee" -> {
                for (int i = 0; i < 3; i++) keep(i, 2 * MB);
                keep(3, 2 * MB);
                kept[0] = kept[1] = null;
                for (int i = 4; i < 7; i++) keep(i, 2 * MB);
            }
            default -> throw new IllegalArgumentException(arguments[0]);
        }
    }
}
