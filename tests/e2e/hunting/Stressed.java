import static org.openjdk.jcstress.annotations.Expect.*;

import java.util.concurrent.atomic.AtomicBoolean;
import org.openjdk.jcstress.annotations.*;

/** Tests in jcstress's style. */
public class Stressed {
    @Result
    public static class Pair {
        int first, second;

        @Override
        public String toString() {
            return first + ", " + second;
        }
    }

    @JCStressTest
    @State
    @Outcome(id = "[01], [01]", expect = ACCEPTABLE)
    @Outcome(id = "0, 0", expect = ACCEPTABLE_INTERESTING, desc = "Each missed the other.")
    @Outcome(expect = FORBIDDEN)
    public static class Dekker {
        int x, y;

        @Actor public void left(Pair r) { x = 1; r.first = y; }
        @Actor public void right(Pair r) { y = 1; r.second = x; }
    }

    @State
    public static class Counter {
        int count;
    }

    @JCStressTest
    @Outcome(id = "2, 0", expect = ACCEPTABLE)
    public static class Increment {
        @Actor public void left(Counter counter) { counter.count++; }
        @Actor public void right(Counter counter) { counter.count++; }
        @Arbiter public void end(Pair r, Counter counter) { r.first = counter.count; }
    }

    @Outcome(id = "TERMINATED", expect = ACCEPTABLE)
    @Outcome(id = "STALE", expect = ACCEPTABLE_INTERESTING)
    static class Ends {}

    @JCStressTest(Mode.Termination)
    @JCStressMeta(Ends.class)
    public static class PlainSpin {
        boolean ready;

        @Actor public void spin() { while (!ready) {} }
        @Signal public void signal() { ready = true; }
    }

    @JCStressTest(Mode.Termination)
    @JCStressMeta(Ends.class)
    public static class OpaqueSpin {
        final AtomicBoolean ready = new AtomicBoolean();

        @Actor public void spin() { while (!ready.getOpaque()) {} }
        @Signal public void signal() { ready.setOpaque(true); }
    }

    @JCStressTest
    @State
    @Outcome(expect = ACCEPTABLE)
    public static class Broken {
        final Object a = new Object(), b = new Object();
        int divisor;

        @Actor public void left() { synchronized (a) { synchronized (b) { divisor = 1; } } }
        @Actor public void right(Pair r) { synchronized (b) { synchronized (a) { r.first = 1 / divisor; } } }
    }

    @JCStressTest
    public static class Idle {}
}
