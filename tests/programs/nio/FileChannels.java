import static java.nio.file.StandardOpenOption.*;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.nio.file.*;

/** Positions, scattering, transfers and locks of file channels. */
public class FileChannels extends Outcome {
    static ByteBuffer bytes(String text) {
        return ByteBuffer.wrap(text.getBytes());
    }

    public static void main(String[] arguments) throws Exception {
        Path path = Path.of("data");
        FileChannel file = FileChannel.open(path, CREATE, READ, WRITE);
        show("gather", () -> file.write(new ByteBuffer[] {bytes("one "), bytes(""), bytes("two "), bytes("three\n")}));
        show("at a position", () -> file.write(bytes("TWO"), 4) + " " + file.position() + " " + file.size());
        ByteBuffer[] parts = {ByteBuffer.allocate(5), ByteBuffer.allocateDirect(0), ByteBuffer.allocate(50)};
        show("scatter", () -> file.position(0).read(parts) + " " + new String(parts[2].array(), 0, parts[2].position()));
        show("end", () -> file.read(parts) + " " + file.read(ByteBuffer.allocate(1), 99));
        try (FileChannel target = FileChannel.open(Path.of("target"), CREATE, WRITE)) {
            show("transfer", () -> file.transferTo(4, 100, target) + " " + target.position());
            show("transfer from", () -> target.transferFrom(file.position(0), 10, 3));
        }
        try (FileChannel target = FileChannel.open(Path.of("target"), APPEND)) {
            show("transfer to the end", () -> file.transferTo(0, 3, target) + " " + Files.readString(Path.of("target")));
        }
        // A pipe gets the file's pages and no copy, so its reader would see what is done to them later.
        FileChannel.open(Files.copy(path, Path.of("still")))
            .transferTo(0, 100, new FileOutputStream(FileDescriptor.out).getChannel());

        FileLock lock = file.lock(2, 4, false);
        show("overlap", () -> FileChannel.open(path, READ).tryLock(0, 3, true));
        show("beside it", () -> file.tryLock(6, Long.MAX_VALUE - 6, true).isShared());
        lock.release();
        file.truncate(3).force(true);
        show("truncated", () -> file.position() + " " + Files.readString(path));
        Thread.currentThread().interrupt();
        show("interrupted", file::size);
        show("closed by it", () -> Thread.interrupted() + " " + file.isOpen());
    }
}
