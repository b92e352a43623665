import java.util.*;

/** A batch job spends most of its run building an index, and then answers queries from it. */
public class IndexThenQuery {
    static final Map<String, int[]> INDEX = new TreeMap<>();

    public static void main(String[] args) {
        for (int term = 0; term < 10_000; term++) INDEX.put(Integer.toString(term), new int[60]);
        long hits = 0;
        for (int query = 0; query < 1000; query++) hits += INDEX.get(Integer.toString(query * 7)).length;
        System.out.println(hits);
    }
}
