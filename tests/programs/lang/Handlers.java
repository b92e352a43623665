/** Which handler catches, what finally does, and what the locals hold afterwards. */
public class Handlers {
    static final StringBuilder TRACE = new StringBuilder();

    static int unwind(int depth) {
        try {
            return depth == 0 ? 1 / depth : unwind(depth - 1);
        } catch (IllegalStateException wrongKind) {
            return -1;
        } finally {
            TRACE.append(depth);
        }
    }

    static int overridden() {
        for (int i = 0; ; i++) {
            try {
                if (i < 2) throw new Error();
                return i;
            } finally {
                if (i < 3) continue;
                i = 100;
            }
        }
    }

    static String localsAtTheThrow(int[] array, int failing) {
        int step = 0;
        long wide = 0;
        Object last = "none";
        try {
            step = 1;
            wide = array[failing == 1 ? 9 : 0];
            last = array.length;
            step += 2 + array[failing == 2 ? 9 : step++];
            wide = step / (failing - 3);
            last = (String) last;
        } catch (ArithmeticException | IndexOutOfBoundsException | ClassCastException e) {
            return step + " " + wide + " " + last + " " + e.getClass();
        }
        return "no throw";
    }

    record Resource(String name) implements AutoCloseable {
        public void close() {
            throw new IllegalStateException(name);
        }
    }

    static class Broken {
        static int value = Integer.parseInt("broken");
    }

    public static void main(String[] args) {
        Show.value("unwinding", () -> unwind(3));
        System.out.println(TRACE + " " + overridden());
        for (int failing = 1; failing <= 4; failing++) {
            System.out.println(localsAtTheThrow(new int[] {5, 6}, failing));
        }
        Show.action("null", () -> { throw null; });
        try (Resource outer = new Resource("outer"); Resource inner = new Resource("inner")) {
            throw new Exception("body", new Error("cause"));
        } catch (Exception e) {
            e.printStackTrace(System.out);
        }
        Show.value("first use", () -> Broken.value);
        Show.value("second use", () -> Broken.value);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook after an uncaught exception")));
        Thread.currentThread().setUncaughtExceptionHandler((thread, e) -> System.out.println(thread + " " + e));
        throw new UnsupportedOperationException("out of main");
    }
}
