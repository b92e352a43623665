// jdk: 21
// options: -Djdk.tracePinnedThreads=short
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;

/** The library prints the frames that pin a thread, each with the number of its monitors. */
public class PinningTraces {
    static synchronized void inMethod() {
        nap();
    }

    static void nested(Object outer, Object inner) {
        synchronized (outer) {
            synchronized (inner) {
                inMethod();
            }
        }
    }

    static void nap() {
        try {
            Thread.sleep(1);
        } catch (InterruptedException never) {
            throw new IllegalStateException(never);
        }
    }

    static class Initialiser {
        static {
            nap();
        }
    }

    public static void main(String[] args) throws Exception {
        PrintStream out = System.out;
        ByteArrayOutputStream traces = new ByteArrayOutputStream();
        System.setOut(new PrintStream(traces, true));
        Object one = new Object(), other = new Object();
        Runnable[] tasks = {PinningTraces::nap, () -> nested(one, other), () -> nested(one, one), Initialiser::new};
        for (Runnable task : tasks) {
            Thread.startVirtualThread(task).join();
        }
        traces.toString().lines().filter(line -> !line.contains("java.base/"))
            .forEach(line -> out.println(line.replaceAll(".*reason:", "")));
    }
}
