/** Fills one array three times with so many megabytes of the smallest objects: the worst for a tracer's stack. */
public class Wide {
    static final int CELL_AND_SLOT_BYTES = 20, ROUNDS = 3;

    record Cell(int value) {}

    public static void main(String[] arguments) {
        Cell[] cells = new Cell[(int) ((Long.parseLong(arguments[0]) << 20) / CELL_AND_SLOT_BYTES)];
        for (int round = 1; round <= ROUNDS; round++)
            for (int i = 0; i < cells.length; i++) cells[i] = new Cell(i + round);
        System.gc();
        boolean whole = true;
        for (int i = 0; i < cells.length; i++) whole &= cells[i].value == i + ROUNDS;
        System.out.println(whole);
    }
}
