import java.io.File;
import java.util.concurrent.Callable;

/** Prints what an action returned or threw, without the working directory's name. */
class Outcome {
    interface Action {
        void run() throws Exception;
    }

    static void show(String label, Callable<?> action) {
        String outcome;
        try {
            outcome = String.valueOf(action.call());
        } catch (Exception e) {
            outcome = e.toString();
        }
        System.out.println((label + ": " + outcome).replace(new File("").getAbsolutePath(), "."));
    }

    static void attempt(String label, Action action) {
        show(label, () -> {
            action.run();
            return "done";
        });
    }
}
