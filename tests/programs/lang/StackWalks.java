import java.lang.StackWalker.Option;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.EnumSet;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** StackWalker with each option, over many batches, nested, and when it is misused. */
public class StackWalks {
    static final StackWalker WITH_CLASSES = StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE);

    static Object names(StackWalker walker) {
        return walker.walk(frames -> frames.map(frame -> frame.getMethodName() + frame.getDescriptor()).toList());
    }

    static Object caller() {
        return WITH_CLASSES.getCallerClass();
    }

    static Object dive(int depth, Callable<Object> bottom) throws Exception {
        return depth == 0 ? bottom.call() : dive(depth - 1, bottom);
    }

    static class Other {
        static Object ask() throws Throwable {
            return MethodHandles.lookup().findStatic(StackWalks.class, "caller", MethodType.genericMethodType(0)).invoke();
        }
    }

    public static void main(String[] args) throws Exception {
        for (Option option : Option.values()) {
            StackWalker walker = StackWalker.getInstance(EnumSet.of(option, Option.RETAIN_CLASS_REFERENCE));
            Show.value(option.name(),
                () -> StackWalks.class.getDeclaredMethod("names", StackWalker.class).invoke(null, walker));
        }
        Show.value("caller", StackWalks::caller);
        Show.action("through a handle", () -> System.out.print(Other.ask()));
        Show.value("no caller", () -> {
            Thread thread = new Thread(WITH_CLASSES::getCallerClass);
            thread.setUncaughtExceptionHandler((dead, thrown) -> System.out.print(thrown));
            thread.start();
            thread.join();
            return "";
        });
        Show.value("no classes", () -> StackWalker.getInstance().getCallerClass());
        Show.value("deep", () -> dive(3000, () -> WITH_CLASSES.walk(Stream::count)));
        Show.value("nested", () -> dive(40, () -> WITH_CLASSES.walk(
            frames -> frames.mapToLong(frame -> WITH_CLASSES.walk(inner -> inner.limit(20).count())).sum())));
        Show.value("escaped", () -> WITH_CLASSES.walk(frames -> frames).count());
        Show.value("throwing", () -> WITH_CLASSES.walk(frames -> frames.skip(100).findFirst().orElseThrow()));
        Show.value("frame", () -> WITH_CLASSES.walk(frames -> frames.limit(2).map(frame -> frame.toStackTraceElement()
            + " " + frame.getMethodType() + " " + frame.getLineNumber() + " " + frame.isNativeMethod()).toList()));
    }
}
