import java.io.File;

/** The leak is inside the JDK: deleteOnExit remembers every name, although the file is deleted at once. */
public class DeleteOnExit {
    static final class Uploads {
        static void spool(long number) {
            File file = new File("no-such-folder/" + "part".repeat(100) + number);
            file.deleteOnExit();
        }
    }

    public static void main(String[] args) {
        for (long number = 0; ; number++) Uploads.spool(number);
    }
}
