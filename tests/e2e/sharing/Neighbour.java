import java.io.*;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.*;

/** A program that comes across the store in which it is being recorded. */
public class Neighbour {
    static native void reuseDescriptors();

    /** Opens each file, as a backup or a search does, and locks those that allow it. */
    static void scan(Path folder) throws IOException {
        for (File file : folder.toFile().listFiles(File::isFile)) {
            try (InputStream in = new FileInputStream(file)) {
                in.read();
                FileChannel.open(file.toPath()).tryLock(0, Long.MAX_VALUE, true);
            } catch (FileNotFoundException | NoSuchFileException gone) {
                continue;
            }
        }
    }

    /** Gives the recorder enough for several commits. */
    static void readNoise() throws IOException {
        try (InputStream in = new FileInputStream("/dev/urandom")) {
            for (int i = 0; i < 10; i++) in.read(new byte[300_000]);
        }
    }

    /** The number of bytes up to the end, or -1 if none comes. */
    static long feed(String way, String path) throws IOException {
        InputStream in = way.equals("stdin") ? System.in : new FileInputStream(path);
        ByteBuffer piece = ByteBuffer.allocate(65536);
        for (long total = 0; total < 100 << 20; ) {
            int count;
            if (way.equals("channel")) {
                FileChannel channel = ((FileInputStream) in).getChannel();
                if (total >= channel.size()) return total;
                count = channel.read(piece.clear(), total);
                if (count < 0) throw new EOFException();
            } else if ((count = in.read(piece.array())) < 0) {
                return total;
            }
            total += count;
        }
        return -1;
    }

    public static void main(String[] args) throws IOException {
        switch (args[0]) {
        case "scan" -> {
            scan(Path.of(args[1]));
            System.out.println("scanned");
            readNoise();
            System.in.read();
        }
        case "native" -> {
            System.load(args[1]);
            reuseDescriptors();
            readNoise();
        }
        default -> System.out.println(feed(args[0], args[1]));
        }
    }
}
