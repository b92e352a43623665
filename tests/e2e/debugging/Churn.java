import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/** Three threads that allocate, lock and throw for as many rounds as the argument says. */
public class Churn {
    static final TreeMap<Integer, String> shared = new TreeMap<>();
    static long checksum;

    static long round(int seed) {
        List<int[]> rows = new ArrayList<>();
        long sum = 0;
        for (int i = 0; i < 50; i++) {
            int[] row = new int[1 + (seed + i) % 40];
            for (int j = 0; j < row.length; j++) {
                row[j] = seed * j + i;
                sum += row[j] % 7;
            }
            rows.add(row);
        }
        try {
            sum += rows.get(seed % 51).length;
        } catch (IndexOutOfBoundsException e) {
            sum--;
        }
        synchronized (shared) {
            shared.put(seed % 20000, Long.toString(sum));
            checksum = checksum * 31 + sum; // summing
        }
        return sum;
    }

    static void report() {
        System.out.println(checksum + " " + shared.size()); // reporting
    }

    public static void main(String[] args) throws InterruptedException {
        int rounds = Integer.parseInt(args[0]);
        Thread[] workers = new Thread[3];
        for (int t = 0; t < workers.length; t++) {
            int first = t * rounds;
            workers[t] = new Thread(() -> {
                for (int i = 0; i < rounds; i++) {
                    round(first + i);
                }
            }, "worker-" + t);
            workers[t].start();
        }
        for (Thread worker : workers) {
            worker.join();
        }
        report();
    }
}
