import java.util.*;

/** A memo without a bound of its own: there are only 5,000 keys, and it has met most of them. */
public class FiniteMemo {
    static final Map<Integer, double[]> RATES = new HashMap<>();

    public static void main(String[] args) {
        Random orders = new Random(2);
        double sum = 0;
        for (int i = 0; i < 9000; i++) sum += RATES.computeIfAbsent(orders.nextInt(5000), zone -> new double[60])[3];
        System.out.println(sum);
    }
}
