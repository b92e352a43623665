package shop;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Each call to the map is atomic, but take makes two. The fix is to make it synchronized. */
public class Stock {
    private final Map<String, Integer> counts = new ConcurrentHashMap<>();

    public void add(String item) {
        counts.merge(item, 1, Integer::sum);
    }

    public boolean take(String item) {
        if (counts.getOrDefault(item, 0) == 0) return false;
        counts.merge(item, -1, Integer::sum);
        return true;
    }
}
