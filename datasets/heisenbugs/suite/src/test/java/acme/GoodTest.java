package acme;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.io.TempDir;
import org.mockito.Mockito;

/** All are correct. */
class GoodTest {
    static class Storing implements BeforeEachCallback {
        @Override
        public void beforeEach(ExtensionContext context) {
            context.getStore(ExtensionContext.Namespace.GLOBAL).put("a", 1);
        }
    }

    @Test
    @Timeout(5)
    @ExtendWith(Storing.class)
    void timeout() throws Exception {
        var done = new CountDownLatch(1);
        var executor = Executors.newSingleThreadExecutor();
        new Job().start(executor, result -> done.countDown());
        assertTrue(done.await(1, TimeUnit.SECONDS));
        executor.shutdown();
    }

    @Test
    void preempt() {
        assertTimeoutPreemptively(Duration.ofSeconds(2), () -> assertEquals(1, Helpers.distinct(1)));
    }

    @Test
    void tmp(@TempDir Path directory) throws Exception {
        CompletableFuture.runAsync(() -> {
            try {
                Files.writeString(directory.resolve("a"), "x");
            } catch (IOException failed) {
                throw new UncheckedIOException(failed);
            }
        }).get();
        assertEquals("x", Files.readString(directory.resolve("a")));
    }

    @Test
    void poll() throws Exception {
        Job job = new Job();
        var executor = Executors.newSingleThreadExecutor();
        job.start(executor, result -> {});
        Helpers.await(100, () -> job.state.equals("DONE"));
        assertEquals("42", job.result);
        executor.shutdown();
    }

    @Test
    void mockTimeout() {
        Job.Listener listener = Mockito.mock(Job.Listener.class);
        var executor = Executors.newSingleThreadExecutor();
        new Job().start(executor, listener);
        Mockito.verify(listener, Mockito.timeout(2000)).done("42");
        executor.shutdown();
    }
}
