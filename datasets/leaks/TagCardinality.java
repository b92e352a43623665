import java.util.*;
import java.util.concurrent.ConcurrentHashMap;

/** A timer is tagged with the whole path, order number included. The registry is scraped, so its meters are read. */
public class TagCardinality {
    static final class Timer {
        final long[] buckets = new long[276];
    }

    static final class Registry {
        final Map<List<String>, Timer> meters = new ConcurrentHashMap<>();
        Timer timer(String name, String path) {
            return meters.computeIfAbsent(List.of(name, path), id -> new Timer()); // the line
        }
        long scrape() {
            long sum = 0;
            for (Timer timer : meters.values()) sum += timer.buckets[0];
            return sum;
        }
    }

    static final Registry REGISTRY = new Registry();

    public static void main(String[] args) {
        for (int order = 0; ; order++) {
            REGISTRY.timer("requests", "/orders/".concat(Integer.toString(order))).buckets[order % 276]++;
            if (order % 1000 == 0) REGISTRY.scrape();
        }
    }
}
