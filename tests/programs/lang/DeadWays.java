/** Hot loops that are inlined where an earlier test has ruled out their bodies, whose reads must then not be moved ahead. */
public class DeadWays {
    static class Cell { int value = 3; }

    static int lengths(int[] array) {
        int sum = 0;
        for (int i = 0; i < 8; i++) {
            if (array == null) return -1;
            sum += array.length + array[i];
        }
        return sum;
    }

    static int values(Object object) {
        int sum = 0;
        for (int i = 0; i < 8; i++) {
            if (!(object instanceof Cell[] cells)) return -1;
            sum += cells.length + cells[0].value;
        }
        return sum;
    }

    static int both(int[] array, Object object) {
        return (array == null ? lengths(array) * 2 : lengths(array)) + (object instanceof Cell[] ? values(object) : values(object) * 2);
    }

    public static void main(String[] arguments) {
        int[][] arrays = {null, new int[8]};
        Object[] objects = {null, new Cell[] {new Cell()}, "text"};
        long total = 0;
        for (int round = 0; round < 60_000; round++) total += both(arrays[round % 2], objects[round % 3]);
        System.out.println(total);
    }
}
