import java.lang.invoke.MethodHandles;

/** Writes fields without a bytecode that names them. */
public class Indirect {
    static class Cell {
        int count;
        byte first, second;
    }

    public static void main(String[] args) throws Exception {
        Cell cell = new Cell();
        MethodHandles.lookup().findVarHandle(Cell.class, "count", int.class).compareAndSet(cell, 0, 5);
        Cell.class.getDeclaredField("count").setInt(cell, 6);
        cell.count = 7;
        MethodHandles.lookup().findVarHandle(Cell.class, "second", byte.class).compareAndSet(cell, (byte) 0, (byte) 9);
    }
}
