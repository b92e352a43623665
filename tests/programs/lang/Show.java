import java.util.concurrent.Callable;

/** Prints what a piece of code returns or throws. */
final class Show {
    interface Action {
        void run() throws Throwable;
    }

    static void value(String label, Callable<Object> code) {
        action(label, () -> System.out.println(code.call()));
    }

    static void action(String label, Action code) {
        System.out.print(label.concat(": "));
        try {
            code.run();
        } catch (Throwable thrown) {
            System.out.print(thrown);
        }
        System.out.println();
    }

    /** Waits until another thread has come to rest in this state. */
    static void await(Thread thread, Thread.State state) {
        while (thread.getState() != state) {
            Thread.yield();
        }
    }

    static Thread start(String name, Action code) {
        Thread thread = new Thread(() -> {
            try {
                code.run();
            } catch (Throwable thrown) {
                System.out.println(name + " ends with " + thrown);
            }
        }, name);
        thread.start();
        return thread;
    }
}
