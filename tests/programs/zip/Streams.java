// Inflater, Deflater and the checksums, between arrays and direct buffers, in pieces of seeded sizes.
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.Checksum;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

public class Streams {
    static final Random RANDOM = new Random(7);
    static final byte[] DICTIONARY = "aaaabbbbccccddddabcdabcd".getBytes();

    static ByteBuffer buffer(int size) {
        return RANDOM.nextBoolean() ? ByteBuffer.allocateDirect(size) : ByteBuffer.allocate(size + 3).slice(3, size);
    }

    static ByteBuffer holding(byte[] bytes) {
        return buffer(bytes.length).put(bytes).flip();
    }

    static byte[] written(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.position()];
        buffer.get(0, bytes);
        return bytes;
    }

    static ByteBuffer widened(ByteBuffer buffer) {
        return buffer.limit(Math.min(buffer.capacity(), buffer.position() + RANDOM.nextInt(700)));
    }

    static long sum(Checksum checksum, byte[] bytes) {
        checksum.update(0x1ff);
        checksum.update(holding(bytes).position(bytes.length / 3));
        checksum.update(new byte[0]);
        return checksum.getValue();
    }

    static void roundTrip(int level, boolean bare, boolean primed) throws DataFormatException {
        byte[] plain = new byte[RANDOM.nextInt(6000)];
        for (int i = 0; i < plain.length; i++)
            plain[i] = (byte) ('a' + RANDOM.nextInt(1 + i / 500));
        Deflater deflater = new Deflater(level, bare);
        if (primed)
            deflater.setDictionary(holding(DICTIONARY));
        ByteBuffer packed = buffer(9000);
        deflater.setInput(holding(plain));
        deflater.deflate(widened(packed), RANDOM.nextBoolean() ? Deflater.SYNC_FLUSH : Deflater.NO_FLUSH);
        deflater.setStrategy(RANDOM.nextInt(3));
        deflater.finish();
        while (!deflater.finished())
            deflater.deflate(widened(packed));

        Inflater inflater = new Inflater(bare);
        if (primed && bare)
            inflater.setDictionary(DICTIONARY);
        ByteBuffer unpacked = buffer(plain.length + 1);
        inflater.setInput(holding(written(packed)));
        while (!inflater.finished())
            if (inflater.inflate(widened(unpacked)) == 0 && inflater.needsDictionary())
                inflater.setDictionary(holding(DICTIONARY));
        System.out.println(Arrays.toString(new long[] {plain.length, deflater.getBytesWritten(),
            inflater.getBytesRead(), deflater.getAdler(), inflater.getAdler(), sum(new CRC32(), written(packed)),
            sum(new Adler32(), plain)}) + Arrays.equals(plain, written(unpacked)));
        deflater.end();

        byte[] damaged = written(packed);
        damaged[RANDOM.nextInt(damaged.length)] ^= 1 << RANDOM.nextInt(8);
        inflater.reset();
        inflater.setInput(damaged);
        try {
            System.out.println(inflater.inflate(unpacked.clear()));
            inflater.setDictionary(new byte[5]);
        } catch (DataFormatException | IllegalArgumentException e) {
            System.out.println(e + " " + inflater.getBytesRead() + " " + unpacked.position());
        }
        inflater.end();
    }

    public static void main(String[] args) throws DataFormatException {
        for (int round = 0; round < 44; round++)
            roundTrip(round % 11 - 1, round % 2 == 0, round % 4 < 2);
        try {
            new Deflater(42);
        } catch (IllegalArgumentException e) {
            System.out.println(e);
        }
    }
}
