import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;

/** The worst case for a recorder: writes 128 MB that neither compress nor repeat, and reads them without looking. */
public class Bulk {
    public static void main(String[] arguments) throws IOException {
        Path path = Files.createTempFile(Path.of("."), "bulk", null);
        byte[] noise = new byte[4 << 20], block = new byte[64 << 10];
        Random random = new Random();
        random.nextBytes(noise);
        try (OutputStream file = new FileOutputStream(path.toFile())) {
            for (int count = 2048 * Integer.parseInt(arguments[0]); count > 0; count--) {
                int offset = count * block.length % noise.length;
                ByteBuffer.wrap(noise).putInt(offset, count);
                file.write(noise, offset, block.length);
            }
        }
        long total = 0;
        try (InputStream file = new FileInputStream(path.toFile())) {
            for (int count; (count = file.read(block)) > 0;)
                total += count;
        }
        Files.delete(path);
        System.out.println(total);
    }
}
