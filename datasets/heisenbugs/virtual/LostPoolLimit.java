import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;

/** Each request takes a connection, and a second one for a nested transaction. A pool of two threads used to keep
 *  the three connections from running out; a virtual thread for each request does not. buggy: three requests hold
 *  one each and wait for ever, which takes more than two carriers. fixed: a semaphore has the pool's old limit. */
public class LostPoolLimit {
    static final Semaphore CONNECTIONS = new Semaphore(3), REQUESTS = new Semaphore(2);

    static void serve(boolean fixed) {
        if (fixed) REQUESTS.acquireUninterruptibly();
        CONNECTIONS.acquireUninterruptibly();
        CONNECTIONS.acquireUninterruptibly();
        CONNECTIONS.release(2);
        if (fixed) REQUESTS.release();
    }

    public static void main(String[] args) throws Exception {
        try (ExecutorService server = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Future<?>> replies = new ArrayList<>();
            for (int i = 0; i < 3; i++) replies.add(server.submit(() -> serve(args[0].equals("fixed"))));
            for (Future<?> reply : replies) reply.get();
        }
        System.out.println("ok");
    }
}
