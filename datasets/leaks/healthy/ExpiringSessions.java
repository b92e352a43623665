import java.util.*;

/** Sessions expire after 6,000 requests, so the table grows for three quarters of the run and then turns over. */
public class ExpiringSessions {
    record Session(int opened, byte[] state) {}

    static final Map<Integer, Session> SESSIONS = new HashMap<>();

    static void expire(int now) { SESSIONS.values().removeIf(session -> now - session.opened() > 6000); }

    public static void main(String[] args) {
        for (int now = 0; now < 8000; now++) {
            SESSIONS.put(now, new Session(now, new byte[500]));
            if (now % 500 == 0) expire(now);
        }
    }
}
