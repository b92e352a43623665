import java.util.*;

/** A service is healthy for nine tenths of the run. Then a dependency fails, and every request is kept for a retry. */
public class JustBegun {
    static final List<byte[]> RETRIES = new ArrayList<>();

    public static void main(String[] args) {
        long sum = 0;
        for (int request = 0; request < 20_000; request++) {
            byte[] body = new byte[300];
            for (int i = 0; i < 50; i++) sum += body[i];
            if (request > 18_500) RETRIES.add(body); // the line
        }
        System.out.println(sum);
    }
}
