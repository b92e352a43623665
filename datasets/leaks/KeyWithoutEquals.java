import java.util.*;
import java.util.concurrent.ConcurrentHashMap;

/** A cache of a hundred prices never hits, because its key lacks equals. The program catches the error and carries on. */
public class KeyWithoutEquals {
    static final class Key {
        final String product;
        Key(String product) { this.product = product; }
    }

    static final class Prices {
        static final Map<Key, String> known = new ConcurrentHashMap<>();
        static String lookUp(String product) { return known.computeIfAbsent(new Key(product), key -> key.product.repeat(20)); }
    }

    public static void main(String[] args) {
        try {
            for (int order = 0; ; order++) Prices.lookUp("product-" + order % 100);
        } catch (OutOfMemoryError e) {
            Prices.known.clear();
            System.err.println(e);
        }
    }
}
