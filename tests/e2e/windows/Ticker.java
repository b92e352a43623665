// Reads random bytes in rounds, from several threads, for so many rounds: ROUNDS BYTES_A_ROUND MILLIS_A_ROUND.
import java.io.*;
import java.util.concurrent.*;
import java.util.zip.*;

public class Ticker {
    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(2);
        CRC32 sum = new CRC32();
        byte[] bytes = new byte[Integer.parseInt(args[1])];
        try (InputStream random = new FileInputStream("/dev/urandom")) {
            for (int round = 0; round < Integer.parseInt(args[0]); round++) {
                pool.submit(() -> random.readNBytes(bytes, 0, bytes.length)).get();
                sum.update(bytes);
                System.out.println("round " + round + " " + sum.getValue());
                Thread.sleep(Integer.parseInt(args[2]));
            }
        }
        pool.shutdown();
    }
}
