import java.util.*;

/** A cache of the least recently used, which is still filling when the run ends. */
public class WarmingLru {
    static final Map<Integer, byte[]> PAGES = new LinkedHashMap<>(16, 0.75f, true) {
        @Override protected boolean removeEldestEntry(Map.Entry<Integer, byte[]> eldest) { return size() > 10_000; }
    };

    public static void main(String[] args) {
        Random users = new Random(1);
        for (int i = 0; i < 6000; i++) PAGES.computeIfAbsent(users.nextInt(1_000_000), page -> new byte[800])[0]++;
    }
}
