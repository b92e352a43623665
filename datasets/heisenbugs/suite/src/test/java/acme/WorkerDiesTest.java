package acme;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;

/** Correct, although a thread dies. */
class WorkerDiesTest {
    @Test
    void survives() throws Exception {
        var pool = Executors.newFixedThreadPool(1);
        pool.execute(() -> {
            throw new IllegalStateException("expected");
        });
        assertEquals(7, pool.submit(() -> 7).get());
        pool.shutdown();
    }
}
