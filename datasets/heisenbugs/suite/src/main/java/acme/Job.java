package acme;

import java.util.concurrent.Executor;

public class Job {
    public interface Listener {
        void done(String result);
    }

    public volatile String state = "NEW";
    public volatile String result;

    /** Says that it is done before it is. */
    public void startHastily(Executor executor, Listener listener) {
        executor.execute(() -> {
            state = "DONE";
            result = "42";
            listener.done(result);
        });
    }

    public void start(Executor executor, Listener listener) {
        executor.execute(() -> {
            result = "42";
            state = "DONE";
            listener.done(result);
        });
    }
}
