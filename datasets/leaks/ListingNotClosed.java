import java.io.IOException;
import java.nio.file.*;

/** Files.list keeps its directory open until the stream is closed, and no collection closes it. */
public class ListingNotClosed {
    static long countSegments(Path folder) throws IOException {
        return Files.list(folder).count(); // the line
    }

    public static void main(String[] args) throws IOException {
        Path folder = Files.createDirectories(Path.of("segments"));
        for (int i = 0; i < 300; i++) countSegments(folder);
    }
}
