import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Prints the file that its argument names, on its only thread. Without one it prints an identity hash. */
public final class Reads {
    public static void main(String[] arguments) throws IOException {
        System.out.println(arguments.length > 0 ? Files.readString(Path.of(arguments[0])) : new Object());
    }
}
