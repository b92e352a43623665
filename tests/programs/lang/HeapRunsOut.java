// options: -Xmx16m
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.List;

/** OutOfMemoryError is thrown only when nothing can be freed, and the program can go on after it. */
public class HeapRunsOut {
    static void fill() {
        List<Object> kept = new ArrayList<>();
        while (true) kept.add(new long[8000]);
    }

    public static void main(String[] args) throws Exception {
        Show.value("one array", () -> new long[1 << 24]);
        Show.value("nested arrays", () -> new int[1 << 10][1 << 16]);
        Show.value("past the limit", () -> new Object[Integer.MAX_VALUE]);
        SoftReference<byte[]> soft = new SoftReference<>(new byte[1 << 20]);
        for (int round = 0; round < 6; round++) Show.action("full", HeapRunsOut::fill);
        System.out.println(soft.get());
        Show.start("thread", HeapRunsOut::fill).join();
        long garbage = 0;
        for (int i = 0; i < 100; i++) garbage += new byte[1 << 20].length;
        System.out.println(garbage);
    }
}
