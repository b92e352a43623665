import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;

/** Reads so many megabytes of a file, in reads of so many bytes. */
public class Gulp {
    public static void main(String[] args) throws IOException {
        long wanted = Long.parseLong(args[1]) << 20;
        byte[] piece = new byte[Integer.parseInt(args[2])];
        try (InputStream in = new FileInputStream(args[0])) {
            for (int count; wanted > 0 && (count = in.read(piece)) > 0;) {
                wanted -= count;
            }
        }
        System.out.println("fed");
    }
}
