import java.util.concurrent.CompletableFuture;

/** Each message waits for its acknowledgement or for the shutdown. The second never comes, and keeps every callback. */
public class NeverCompleted {
    static final class Spooler {
        final CompletableFuture<Void> shutdown = new CompletableFuture<>();
        CompletableFuture<byte[]> publish(byte[] message) {
            CompletableFuture<byte[]> acknowledged = new CompletableFuture<>();
            shutdown.thenRun(() -> acknowledged.cancel(false)); // the line
            acknowledged.complete(message);
            return acknowledged;
        }
    }

    public static void main(String[] args) {
        Spooler spooler = new Spooler();
        while (true) spooler.publish(new byte[1000]).join();
    }
}
