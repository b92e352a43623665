import java.io.*;
import java.nio.file.*;
import java.util.*;
import java.util.zip.*;

/** Files and zlib streams by the hundred, each closed; and twenty files that stay open for the whole run. */
public class TidyStreams {
    public static void main(String[] args) throws IOException {
        List<OutputStream> shards = new ArrayList<>();
        for (int i = 0; i < 20; i++) shards.add(new GZIPOutputStream(new FileOutputStream("shard" + i)));
        for (int i = 0; i < 300; i++) {
            try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(Path.of("latest.gz")))) {
                out.write(new byte[1000]);
            }
            shards.get(i % 20).write(i);
        }
    }
}
