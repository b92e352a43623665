import java.util.*;

/** A large heap of small objects: a cache of so many entries, under so many requests. */
public class Lru {
    record Item(String key, List<int[]> parts) {}

    public static void main(String[] args) {
        int capacity = Integer.parseInt(args[0]), requests = Integer.parseInt(args[1]);
        Random random = new Random(1);
        Map<Integer, Item> cache = new LinkedHashMap<>(16, 0.75f, true) {
            @Override protected boolean removeEldestEntry(Map.Entry<Integer, Item> eldest) { return size() > capacity; }
        };
        long total = 0;
        for (int i = 0; i < requests; i++) {
            int key = random.nextInt(capacity * 3 / 2);
            Item item = cache.get(key);
            if (item == null) {
                List<int[]> parts = new ArrayList<>(3);
                for (int j = 0; j < 3; j++) parts.add(new int[4 + random.nextInt(20)]);
                cache.put(key, item = new Item("item-" + key, parts));
            }
            total += new StringBuilder(200).append(item.key).append(i).toString().length();
        }
        System.out.println(total);
    }
}
