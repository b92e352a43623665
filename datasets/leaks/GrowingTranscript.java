/** One StringBuilder is never reset. What fails is a single large array, but only as the last of many doublings. */
public class GrowingTranscript {
    static final class Session {
        final StringBuilder transcript = new StringBuilder();
        void log(int request) { transcript.append("request ").append(request).append(" served\n"); }
    }

    public static void main(String[] args) {
        Session session = new Session();
        for (int request = 0; ; request++) session.log(request);
    }
}
