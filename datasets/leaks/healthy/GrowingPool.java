import java.util.*;

/** A pool of buffers that grows with the load, which rises all through the run. Every buffer is used again. */
public class GrowingPool {
    static final class Pool {
        final Deque<byte[]> idle = new ArrayDeque<>();
        byte[] take() { return idle.isEmpty() ? new byte[8192] : idle.pop(); }
        void give(byte[] buffer) { idle.push(buffer); }
    }

    static final Pool POOL = new Pool();

    static void serve(int clients) {
        List<byte[]> busy = new ArrayList<>();
        for (int i = 0; i < clients; i++) busy.add(POOL.take());
        for (byte[] buffer : busy) buffer[0]++;
        busy.forEach(POOL::give);
    }

    public static void main(String[] args) {
        for (int second = 0; second < 600; second++) serve(second / 2);
    }
}
