import java.io.File;
import java.lang.ref.WeakReference;
import java.security.SecureRandom;
import java.util.*;

/** Prints a line for each way in which two runs of one program can differ. */
public class Accidents {
    static int count;

    static void print(String name, Object value) {
        System.out.println(name.concat(": ").concat(String.valueOf(value)));
    }

    public static void main(String[] args) throws Exception {
        print("time", System.currentTimeMillis());
        print("nanoTime", System.nanoTime());
        Random random = new Random();
        print("Random", random.nextLong());
        print("SecureRandom", new SecureRandom().nextLong());
        print("UUID", UUID.randomUUID());
        print("hashes", List.of(new Object(), new Object()));
        print("Set.of", Set.of(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12));
        print("environment", System.getenv("ACCIDENT"));
        print("input", new String(System.in.readAllBytes()));
        print("listing", Arrays.asList(new File(".").list()));

        List<Object> kept = new ArrayList<>();
        List<WeakReference<Object>> references = new ArrayList<>();
        for (int i = 0; i < 64; i++) {
            Object object = new byte[random.nextInt(50_000)];
            references.add(new WeakReference<>(object));
            if (random.nextBoolean()) kept.add(object);
        }
        print("freeMemory", Runtime.getRuntime().freeMemory());
        System.gc();
        BitSet cleared = new BitSet();
        for (int i = 0; i < references.size(); i++) cleared.set(i, references.get(i).get() == null);
        print("cleared", cleared);

        Thread[] threads = new Thread[4];
        for (int i = 0; i < threads.length; i++) {
            threads[i] = new Thread() {
                @Override
                public void run() {
                    for (int n = 0; n < 20_000; n++) count++;
                }
            };
            threads[i].start();
        }
        for (Thread thread : threads) thread.join();
        print("race", count);
    }
}
