// jdk: 25+
// javac: --enable-preview --release 25
// options: --enable-preview
import java.util.concurrent.StructuredTaskScope;

/** Scoped values across yields, forks and a stack overflow; and a scope whose subtask fails. */
public class Scopes {
    static final ScopedValue<String> USER = ScopedValue.newInstance();

    static String afterSleep() throws InterruptedException {
        Thread.sleep(2);
        return USER.get();
    }

    static int overflow(int depth) {
        return ScopedValue.where(USER, "deep").call(() -> overflow(depth + 1) + 1);
    }

    static String fork() throws InterruptedException {
        try (var scope = StructuredTaskScope.<String>open()) {
            var inherited = scope.fork(Scopes::afterSleep);
            var rebound = scope.fork(() -> ScopedValue.where(USER, "inner").call(Scopes::afterSleep) + " " + USER.get());
            var overflowed = scope.fork(() -> {
                try {
                    return "" + overflow(0);
                } catch (StackOverflowError e) {
                    return USER.get();
                }
            });
            scope.join();
            return inherited.get() + ", " + rebound.get() + ", " + overflowed.get();
        }
    }

    public static void main(String[] args) throws Exception {
        System.out.println(ScopedValue.where(USER, "outer").call(Scopes::fork) + " " + USER.isBound());
        try (var scope = StructuredTaskScope.<String>open()) {
            scope.fork(() -> {
                Thread.sleep(Long.MAX_VALUE);
                return "never";
            });
            scope.fork(() -> USER.get());
            scope.join();
        } catch (StructuredTaskScope.FailedException e) {
            System.out.println(e.getCause());
        }
    }
}
