import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A reader copies an ArrayList twice while a writer removes its last element twice. The reader
 *  forgives one torn copy, so the failure needs four switches in order, all inside ArrayList:
 *  each copy must read the size before a removal and the elements after it.
 *  buggy: exit 1. fixed: a CopyOnWriteArrayList. */
public class TornSnapshots {
    static int torn;

    public static void main(String[] args) throws Exception {
        List<String> names = args[0].equals("fixed") ? new CopyOnWriteArrayList<>() : new ArrayList<>();
        Collections.addAll(names, "a", "b", "c", "d");
        Thread reader = new Thread(() -> {
            for (int i = 0; i < 2; i++)
                if (Arrays.asList(names.toArray()).contains(null)) torn++;
        }, "reader");
        Thread writer = new Thread(() -> {
            names.remove(3);
            names.remove(2);
        }, "writer");
        reader.start();
        writer.start();
        reader.join();
        writer.join();
        if (torn == 2) throw new IllegalStateException("both copies were torn");
        System.out.println("ok");
    }
}
