import java.util.*;

/** No leak: a job sorts all its words at once. It first needs its lambda and its Tally after the point where a small heap ends. */
public class LateSort {
    static final class Tally {
        int distinct;
    }

    static final class Concordance {
        final List<String> words = new ArrayList<>();
        void read(int count) {
            for (int i = 0; i < count; i++) words.add(Integer.toString(i % 5000).repeat(100));
        }
        int countDistinct() {
            words.sort((a, b) -> a.length() - b.length());
            Tally tally = new Tally();
            tally.distinct = new HashSet<>(words).size();
            return tally.distinct;
        }
    }

    static int job() {
        Concordance concordance = new Concordance();
        concordance.read(50_000);
        return concordance.countDistinct();
    }

    public static void main(String[] args) {
        System.out.println(job());
    }
}
