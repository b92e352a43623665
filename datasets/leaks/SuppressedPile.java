/** One exception is shared to save its stack trace, and every failed close is added to it as suppressed. */
public class SuppressedPile {
    static final class Resolver {
        static final RuntimeException REMOVED = new RuntimeException("address removed");
        static void resolve() { throw REMOVED; }
    }

    static final class Lease implements AutoCloseable {
        @Override public void close() { throw new IllegalStateException("already closed ".repeat(40)); }
    }

    static void call() {
        try (Lease lease = new Lease()) {
            if (lease != null) Resolver.resolve();
        } catch (RuntimeException retried) {
            Thread.onSpinWait();
        }
    }

    public static void main(String[] args) {
        while (true) call();
    }
}
