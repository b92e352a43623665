import java.util.*;

/** A hash table of so many entries, whose values have so many bytes and are replaced at random, three times over. */
public class Table {
    public static void main(String[] args) {
        int entries = Integer.parseInt(args[0]), bytes = Integer.parseInt(args[1]);
        Map<Long, List<byte[]>> table = new HashMap<>();
        Random random = new Random(1);
        for (int i = 0; i < 4 * entries; i++) table.put(random.nextInt(entries) * 7919L, List.of(new byte[bytes]));
        System.out.println(table.size() + " entries");
    }
}
