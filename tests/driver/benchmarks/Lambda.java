import java.util.function.IntFunction;

/** Start-up with the first use of invokedynamic: a lambda and a string concatenation. */
public class Lambda {
    public static void main(String[] arguments) {
        IntFunction<String> greeting = count -> "Hello, with " + count + " arguments";
        System.out.println(greeting.apply(arguments.length));
    }
}
