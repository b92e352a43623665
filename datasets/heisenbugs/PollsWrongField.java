import java.util.concurrent.*;

/** A test polls a job's state and then reads its result. buggy: the job sets the state first. */
public class PollsWrongField {
    static volatile boolean done;
    static volatile String result;

    public static void main(String[] args) throws Exception {
        boolean fixed = args[0].equals("fixed");
        ExecutorService worker = Executors.newSingleThreadExecutor(), poller = Executors.newSingleThreadExecutor();
        worker.execute(() -> {
            if (fixed) result = "42";
            done = true;
            result = "42";
        });
        do Thread.sleep(200);
        while (!poller.submit(() -> done).get(10, TimeUnit.SECONDS));
        if (result == null) throw new IllegalStateException("there is no result");
        worker.shutdown();
        poller.shutdown();
    }
}
