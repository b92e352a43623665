package acme;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;

/** All are flaky: none waits for what it then asserts. */
class PollTest {
    void awaitState(long delayMillis) throws Exception {
        Job job = new Job();
        var executor = Executors.newSingleThreadExecutor();
        job.startHastily(executor, result -> {});
        Helpers.await(delayMillis, () -> job.state.equals("DONE"));
        assertEquals("42", job.result);
        executor.shutdown();
    }

    @Test
    void awaitsWrongField() throws Exception {
        awaitState(100);
    }

    @Test
    void awaitsWrongFieldNoDelay() throws Exception {
        awaitState(0);
    }

    @Test
    void sleeps500() throws Exception {
        Job job = new Job();
        var executor = Executors.newSingleThreadExecutor();
        job.start(executor, result -> {});
        Thread.sleep(500);
        assertEquals("42", job.result);
        executor.shutdown();
    }
}
