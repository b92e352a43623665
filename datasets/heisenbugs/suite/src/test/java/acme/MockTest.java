package acme;

import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;
import org.mockito.Mockito;

/** Flaky: the listener is called after the state has changed. */
class MockTest {
    @Test
    void verifyTooEarly() throws Exception {
        Job job = new Job();
        Job.Listener listener = Mockito.mock(Job.Listener.class);
        var executor = Executors.newSingleThreadExecutor();
        job.start(executor, listener);
        Helpers.await(0, () -> job.state.equals("DONE"));
        Mockito.verify(listener).done("42");
        executor.shutdown();
    }
}
