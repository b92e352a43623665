import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.Objects;

/** Stack traces through each kind of frame: their lines, and what they leave out. */
public class Traces {
    static class Custom extends RuntimeException {
        Custom(boolean writable) {
            super("custom", null, true, writable);
        }

        @Override
        public Throwable fillInStackTrace() {
            return super.fillInStackTrace();
        }
    }

    static class Initialiser {
        static Object value = fail();

        Initialiser() {}
    }

    static class Constructor {
        Object value = fail();
    }

    static Object fail() {
        throw new Custom(true);
    }

    static int dive(int depth) {
        return depth == 0 ? new Throwable().getStackTrace().length : dive(depth - 1);
    }

    static void trace(Show.Action code) {
        try {
            code.run();
        } catch (Throwable thrown) {
            thrown.printStackTrace(System.out);
        }
    }

    public static void main(String[] args) throws Exception {
        trace(Traces::fail);
        trace(Initialiser::new);
        trace(Constructor::new);
        trace(() -> { throw new Custom(false); });
        trace(() -> List.of(1).forEach(each -> fail()));
        trace(() -> Traces.class.getDeclaredMethod("fail").invoke(null));
        trace(() -> MethodHandles.lookup().findStatic(Traces.class, "fail", MethodType.genericMethodType(0)).invoke());
        trace(() -> new Object().wait());
        trace(() -> System.arraycopy(args, 0, args, 0, 1));
        trace(() -> Objects.toString(
            args
                [args.length]));
        System.out.println(dive(10) + " " + dive(2000));
        System.out.println(List.of(Thread.currentThread().getStackTrace()));
        System.out.println(StackWalker.getInstance().walk(frames -> frames.map(
            frame -> frame + "@" + frame.getByteCodeIndex()).toList()).toString());
        Thread sleeper = Show.start("sleeper", () -> Thread.sleep(600_000));
        Show.await(sleeper, Thread.State.TIMED_WAITING);
        System.out.println(List.of(sleeper.getStackTrace()).toString().replaceAll("Lambda\\$[^.]*", "Lambda"));
        sleeper.interrupt();
        sleeper.join();
        System.out.println(sleeper.getStackTrace().length);
    }
}
