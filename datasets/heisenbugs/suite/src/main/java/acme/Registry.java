package acme;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

public class Registry {
    private final Map<String, Object> entries = new ConcurrentHashMap<>();

    /** Two threads may each make one. */
    public Object get(String key, Supplier<Object> maker) {
        Object entry = entries.get(key);
        if (entry == null) entries.put(key, entry = maker.get());
        return entry;
    }
}
