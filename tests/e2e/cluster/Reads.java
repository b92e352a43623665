import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.CRC32;

/** Reads the files that it is given, or else standard input, and prints a checksum after each or after each read. */
public class Reads {
    public static void main(String[] files) throws IOException {
        byte[] block = new byte[1 << 16];
        CRC32 checksum = new CRC32();
        for (String file : files) {
            try (InputStream input = new FileInputStream(file)) {
                for (int count; (count = input.read(block)) > 0;)
                    checksum.update(block, 0, count);
            }
            System.out.println(checksum.getValue());
        }
        for (int count; files.length == 0 && (count = System.in.read(block)) > 0;) {
            checksum.update(block, 0, count);
            System.out.println(checksum.getValue());
        }
    }
}
