import java.util.*;

/** A log of the latest events, which nobody reads and which has yet to reach its limit. */
public class RecentEvents {
    static final class History {
        final Deque<String> events = new ArrayDeque<>();
        void add(String event) {
            events.addLast(event);
            trim();
        }
        void trim() {
            while (events.size() > 10_000) events.removeFirst();
        }
    }

    public static void main(String[] args) {
        History history = new History();
        for (int i = 0; i < 7000; i++) history.add("event ".repeat(30).concat(Integer.toString(i)));
    }
}
