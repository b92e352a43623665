import java.util.*;

/** A list leaks most of the heap during an incident, and stops. Much later an ordinary request finds no room. */
public class EarlyIncident {
    static final List<byte[]> FAILED = new ArrayList<>();
    static final Map<Integer, byte[]> RECENT = new HashMap<>();

    static long work(int steps) {
        long sum = 0;
        for (int i = 0; i < steps; i++) sum += i * 31L ^ sum;
        return sum;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 12_500; i++) {
            FAILED.add(new byte[1000]); // the line
            work(100);
        }
        for (int i = 0; i < 50_000; i++) {
            RECENT.put(i % 250, new byte[1000]);
            work(100);
        }
        List<byte[]> report = new ArrayList<>();
        for (int i = 0; i < 4_000; i++) report.add(new byte[1000]);
        System.out.println(report.size());
    }
}
