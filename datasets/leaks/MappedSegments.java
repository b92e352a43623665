import java.io.IOException;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.*;
import java.util.*;

/** Every job maps the same feed again, and a list of all feeds keeps the mappings. */
public class MappedSegments {
    static final class Feeds {
        static final List<MappedByteBuffer> opened = new ArrayList<>();
        static int load(Path file) throws IOException {
            try (FileChannel channel = FileChannel.open(file)) {
                MappedByteBuffer feed = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size()); // the line
                opened.add(feed);
                return feed.get(0);
            }
        }
    }

    public static void main(String[] args) throws IOException {
        Path file = Files.write(Path.of("feed.db"), new byte[1 << 18]);
        for (int job = 0; job < 600; job++) Feeds.load(file);
    }
}
