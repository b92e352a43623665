import static java.nio.channels.FileChannel.MapMode.*;
import static java.nio.file.StandardOpenOption.*;

import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.*;
import java.util.Arrays;
import java.util.Random;

/** Overlapping mappings, a channel and a stream of one file all see one content, under seeded random use. */
public class MappedCoherence extends Outcome {
    static final int SIZE = 100_000;
    static final int[] STARTS = {0, 4096 + 7, 30_000};

    public static void main(String[] arguments) throws Exception {
        Path path = Path.of("data");
        ByteBuffer model = ByteBuffer.allocate(SIZE);
        MappedByteBuffer[] maps = new MappedByteBuffer[STARTS.length];
        MappedByteBuffer readOnly;
        try (FileChannel closedEarly = FileChannel.open(path, CREATE, READ, WRITE)) {
            for (int i = 0; i < maps.length; i++)
                maps[i] = closedEarly.map(READ_WRITE, STARTS[i], SIZE - STARTS[i]);
            readOnly = closedEarly.map(READ_ONLY, 0, SIZE);
        }
        RandomAccessFile stream = new RandomAccessFile("data", "rw");
        FileChannel channel = stream.getChannel();
        Random random = new Random(3);
        int mistakes = 0;
        for (int step = 0; step < 1500; step++) {
            int which = random.nextInt(maps.length), length = 8 + random.nextInt(step % 8 == 0 ? 20_000 : 8);
            int offset = random.nextInt(maps[which].capacity() - length), at = STARTS[which] + offset;
            int from = random.nextInt(SIZE - length);
            long value = random.nextLong();
            ByteBuffer expected = model.slice(at, length), bytes = ByteBuffer.allocate(length).putLong(0, value);
            switch (random.nextInt(9)) {
                case 0 -> maps[which].putLong(offset, model.putLong(at, value).getLong(at));
                case 1 -> channel.write(expected.put(bytes).flip(), at);
                case 2 -> {
                    stream.seek(at);
                    stream.write(bytes.array());
                    expected.put(bytes);
                }
                case 3 -> {
                    if (Math.abs(from - at) >= length) {
                        maps[which].put(offset, readOnly, from, length);
                        model.put(at, model, from, length);
                    }
                }
                case 4 -> {
                    channel.read(maps[which].slice(offset, 8), from < at - 8 || from > at + 8 ? from : at);
                    model.putLong(at, model.getLong(from < at - 8 || from > at + 8 ? from : at));
                }
                case 5 -> {
                    channel.read(bytes, at);
                    mistakes += bytes.flip().equals(expected) ? 0 : 1;
                }
                case 6 -> mistakes += readOnly.slice(at, length).equals(expected) ? 0 : 1;
                default -> mistakes += maps[which].getLong(offset) == model.getLong(at) ? 0 : 1;
            }
        }
        maps[1].force();
        System.out.println(mistakes + " mistakes; the file " + Arrays.equals(Files.readAllBytes(path), model.array()));

        MappedByteBuffer own = channel.map(PRIVATE, 0, SIZE);
        own.putInt(0, ~model.getInt(0));
        maps[0].putInt(SIZE - 4, 5);
        show("private", () -> (own.getInt(0) != readOnly.getInt(0)) + " " + own.getInt(SIZE - 4));
        show("loaded", () -> readOnly.load().isLoaded());
        stream.setLength(0);
        stream.setLength(SIZE);
        show("after truncation", () -> readOnly.getInt(SIZE - 4));
    }
}
