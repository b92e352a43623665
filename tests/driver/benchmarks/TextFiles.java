import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.Stream;

/** Writes 1,000 log files of 12 KB, lists them, searches them line by line and deletes them. */
public class TextFiles {
    public static void main(String[] arguments) throws IOException {
        Random random = new Random(1);
        Path folder = Files.createTempDirectory(Path.of("."), "logs");
        long found = 0;
        for (int round = Integer.parseInt(arguments[0]); round > 0; round--) {
            for (int file = 0; file < 1000; file++)
                try (BufferedWriter log = Files.newBufferedWriter(folder.resolve(file + ".log"))) {
                    for (int line = 0; line < 200; line++)
                        log.write("GET /articles/" + random.nextInt(1 << 30) + " from client " + random.nextInt(9999)
                                  + " gave status " + (200 + random.nextInt(300)) + "\n");
                }
            try (Stream<Path> listing = Files.list(folder)) {
                for (Path path : listing.toList()) {
                    try (BufferedReader log = Files.newBufferedReader(path)) {
                        found += log.lines().filter(line -> line.endsWith("404")).count();
                    }
                    Files.delete(path);
                }
            }
        }
        Files.delete(folder);
        System.out.println(found);
    }
}
