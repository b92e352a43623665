import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** A small server: each request makes garbage, and its session lives on until it is the least recently used. */
public final class Sessions {
    private static final int KEPT = 20_000;
    private static final int REQUESTS = 100_000;

    private Sessions() {}

    public static void main(String[] arguments) {
        Map<String, List<String>> sessions = new LinkedHashMap<>(KEPT, 0.75f, true);
        Random random = new Random(1);
        long sent = 0;
        for (int request = 0; request < REQUESTS; request++) {
            String user = "user" + random.nextInt(4 * KEPT);
            List<String> pages = sessions.computeIfAbsent(user, key -> new ArrayList<>());
            pages.add("/item/" + request);
            sent += String.join("\n", pages).repeat(20).length();
            if (sessions.size() > KEPT)
                sessions.remove(sessions.keySet().iterator().next());
        }
        System.out.println(REQUESTS + " requests, " + sent + " bytes sent");
    }
}
