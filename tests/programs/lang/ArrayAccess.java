import java.util.Arrays;

/** Array instructions, arraycopy and clone, with each way in which they can fail. */
public class ArrayAccess {
    static void copy(Object from, int start, Object to, int place, int count) {
        Show.value("copy", () -> {
            System.arraycopy(from, start, to, place, count);
            return Arrays.deepToString(new Object[] {to});
        });
    }

    public static void main(String[] args) {
        boolean[] z = new boolean[2];
        byte[] b = {127, 0};
        char[] c = {0xffff, 0};
        short[] s = {32767, 0};
        int[] i = {-1, 0};
        long[] j = {Long.MAX_VALUE, 0};
        float[] f = {0.5f, 0};
        double[] d = {0.25, 0};
        Object[] strings = new String[2];
        for (int at : new int[] {0, 2, -1, Integer.MIN_VALUE}) {
            Show.value("z", () -> z[at] ^= true);
            Show.value("b", () -> b[at]++ + " " + b[at]);
            Show.value("c", () -> (int) c[at]++ + " " + (int) c[at]);
            Show.value("s", () -> s[at]++ + " " + s[at]);
            Show.value("i", () -> i[at] >>>= 1);
            Show.value("j", () -> j[at]++ + " " + j[at]);
            Show.value("f", () -> f[1] = f[at] = 3);
            Show.value("d", () -> d[1] = d[at] = 4);
            Show.value("store of the wrong class", () -> strings[at] = 1);
            Show.value("store of null", () -> strings[at] = null);
            Show.value("new", () -> new long[at].length + new String[at].length);
            Show.value("nested", () -> Arrays.deepToString(new int[2][at][1]));
            Show.value("inside an empty one", () -> new int[0][at].length);
        }
        Show.value("partly nested", () -> Arrays.deepToString(new String[1][2][]));
        Show.value("too long", () -> new byte[Integer.MAX_VALUE]);
        Object[][] rows = new Comparable<?>[1][];
        Show.value("covariant", () -> (rows[0] = new String[0]).length);
        Show.value("not covariant", () -> rows[0] = new Object[0]);
        for (Object each : new Object[] {i, strings, rows, new int[0][], new Runnable[0], null}) {
            System.out.println((each instanceof Object[]) + " " + (each instanceof Cloneable) + " "
                + (each instanceof java.io.Serializable[]) + " " + (each instanceof Comparable<?>[]) + " "
                + (each instanceof Object[][]) + " " + (each instanceof long[]));
            Show.value("cast", () -> (CharSequence[]) each == null);
        }
        System.out.println(Arrays.toString(j.clone()) + rows.clone().getClass() + (rows.clone()[0] == rows[0]));

        int[] numbers = {1, 2, 3, 4, 5};
        copy(numbers, 0, numbers, 1, 4);
        copy(numbers, 2, numbers, 0, 3);
        copy(numbers, 5, numbers, 5, 0);
        for (Object array : new Object[] {numbers, strings}) {
            copy(array, -1, array, 0, 1);
            copy(array, 0, array, -1, 1);
            copy(array, 0, array, 0, -1);
            copy(array, 1, array, 0, Integer.MAX_VALUE);
            copy(array, 0, array, 6, 0);
            copy(array, 0, j, 0, 0);
            copy("text", 0, array, 0, 0);
            copy(array, 0, "text", 0, 0);
            copy(null, 0, array, 0, 0);
        }
        copy(numbers, 0, strings, 0, 1);
        copy(new Integer[] {1}, 0, strings, 0, 1);
        copy(new Object[] {"copied", 2}, 0, strings, 0, 2);
        System.out.println(strings[0]);
    }
}
