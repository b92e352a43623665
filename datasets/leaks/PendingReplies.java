import java.util.*;
import java.util.concurrent.*;

/** A reply removes its request from the table, but a timeout does not. Memory does not run out in this short run. */
public class PendingReplies {
    record Request(byte[] body, CompletableFuture<String> reply) {}

    static final class Session {
        final Map<Integer, Request> pending = new ConcurrentHashMap<>();
        CompletableFuture<String> send(int id) {
            Request request = new Request(new byte[700], new CompletableFuture<>());
            pending.put(id, request); // the line
            return request.reply();
        }
        void receive(int id) { pending.remove(id).reply().complete("ok"); }
    }

    static final Session SESSION = new Session();

    public static void main(String[] args) {
        Random network = new Random(5);
        for (int id = 0; id < 20_000; id++) {
            CompletableFuture<String> reply = SESSION.send(id);
            if (network.nextInt(10) == 0) reply.complete("timed out");
            else SESSION.receive(id);
        }
    }
}
