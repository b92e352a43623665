import java.lang.reflect.*;
import java.util.*;

/** Rows are kept off the heap. Their table forgets none, so neither the rows nor their blocks are freed. */
public class UnfreedBlocks {
    record Row(long address) {}

    static final class Table {
        final List<Row> rows = new ArrayList<>();
        final Object unsafe;
        final Method allocate;
        Table() throws ReflectiveOperationException {
            Field instance = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            unsafe = instance.get(null);
            allocate = unsafe.getClass().getMethod("allocateMemory", long.class);
        }
        void insert() throws ReflectiveOperationException {
            rows.add(new Row((long) allocate.invoke(unsafe, 20_000L))); // the line
        }
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        Table table = new Table();
        for (int i = 0; i < 3000; i++) table.insert();
    }
}
