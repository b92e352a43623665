import java.util.*;

/** A broker writes to each subscriber without asking whether it can keep up. One of them reads at half the rate. */
public class SlowSubscriber {
    static final class Subscriber {
        final Deque<byte[]> outbound = new ArrayDeque<>();
        void write(byte[] frame) {
            outbound.addLast(frame); // the line
        }
        int flush() { return outbound.removeFirst().length; }
    }

    public static void main(String[] args) {
        Subscriber[] subscribers = new Subscriber[10];
        Arrays.setAll(subscribers, i -> new Subscriber());
        for (int round = 0; ; round++)
            for (int i = 0; i < subscribers.length; i++) {
                subscribers[i].write(new byte[2000]);
                if (i != 7 || round % 2 == 0) subscribers[i].flush();
            }
    }
}
