import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Prints the file that its argument names, on its only thread. */
public final class Reads {
    public static void main(String[] arguments) throws IOException {
        System.out.println(Files.readString(Path.of(arguments[0])));
    }
}
