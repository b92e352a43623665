/** Dies of an exception that it has thrown before, as a test's runner does. */
public final class Rethrown {
    static final RuntimeException SHARED = new IllegalStateException();
    static RuntimeException failure;

    static void check(int round) {
        throw new IllegalStateException("round " + round);
    }

    static void refuse(int round) {
        throw SHARED;
    }

    static void test() {
        for (int round = 0; round < 3; round++) {
            try {
                check(round);
            } catch (IllegalStateException thrown) {
                failure = thrown;
            }
        }
    }

    /** Takes its time, and has exceptions and collections of its own. */
    static void tearDown() {
        for (int i = 0; i < 20_000; i++) {
            try {
                Integer.parseInt("x");
            } catch (NumberFormatException expected) {
                // That is all that it is for.
            }
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        if (arguments[0].equals("shared")) {
            try {
                refuse(1);
            } catch (IllegalStateException expected) {
                tearDown();
            }
            refuse(2);
        } else if (arguments[0].equals("elsewhere")) {
            Thread worker = new Thread(Rethrown::test, "worker");
            worker.start();
            worker.join();
        } else {
            test();
        }
        tearDown();
        throw failure;
    }
}
