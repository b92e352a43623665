import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Path;

/** As its own agent, it takes the class file that its argument names before it calls `sum`. */
public class Changed {
    static Instrumentation instrumentation;

    public static void premain(String arguments, Instrumentation given) {
        instrumentation = given;
    }

    static int sum(int count) {
        int total = 0; /* the test adds code and variables here */
        for (int i = 1; i <= count; i++) {
            int square = i * i;
            total += square; // adding
        }
        return total;
    }

    public static void main(String[] arguments) throws Exception {
        instrumentation.redefineClasses(new ClassDefinition(Changed.class, Files.readAllBytes(Path.of(arguments[0]))));
        System.out.println(sum(3));
    }
}
