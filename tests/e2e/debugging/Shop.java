import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntUnaryOperator;

/** A single-threaded program with a little of everything. Tests find its lines by the words in their comments. */
public class Shop {
    enum Size { SMALL, LARGE }

    static class Item {
        final String name;
        long price;
        Size size = Size.SMALL;

        Item(String name, long price) {
            this.name = name;
            this.price = price; // priced
        }

        @Override
        public String toString() {
            shown++;
            return name + " at " + price;
        }
    }

    class Till {
        double rate = 0.25;

        double tax(long amount) {
            return amount * rate + total; // taxing
        }
    }

    static int shown;
    static final AtomicInteger sales = new AtomicInteger();
    final List<Item> items = new ArrayList<>();
    final int[] counts = new int[4];
    long total;

    synchronized void sell(Item item, int count) {
        long cost = item.price * count; // selling
        total += cost; // totalling
        counts[count % 4]++;
        sales.incrementAndGet();
    }

    static int factorial(int n) {
        if (n <= 1) { // recursing
            return 1;
        }
        return n * factorial(n - 1);
    }

    static int parse(String text) {
        try {
            return check(Integer.parseInt(text));
        } catch (IllegalArgumentException e) {
            return -1;
        } finally {
            shown += 0; // finally
        }
    }

    static int check(int value) {
        if (value > 9) {
            throw new IllegalArgumentException("too large: " + value); // refusing
        }
        return value;
    }

    static String kind(int n) {
        switch (n % 3) {
            case 0:
                return "none";
            case 1:
                n++;
                break;
            default:
                n = n > 4 ? n - 1 : n + 1;
        }
        int steps = 0;
        while (n > 0 && steps < 2) {
            n -= 2;
            steps++;
        }
        return steps == 1 ? "one" : "more";
    }

    public static void main(String[] args) {
        Shop shop = new Shop(); // first
        char letter = 'x';
        float weight = 1.5f;
        for (int i = 1; i <= 3; i++) { // looping
            Item item = new Item("item" + i, 10L * i); // making
            shop.items.add(item);
            shop.sell(item, i); // calling
            System.out.println("sold " + i); // printing
        }
        System.gc();
        int product = factorial(4); // collected
        IntUnaryOperator doubled = x -> {
            return x * 2 + product; // doubling
        };
        int sum = doubled.applyAsInt(parse("7") + parse("12"));
        System.arraycopy(new int[] {7, 8}, 0, shop.counts, 0, 2); // copying
        for (int n = 3; n < 6; n++) {
            sum += kind(n).length();
        }
        double tax = shop.new Till().tax(sum);
        System.out.println(letter + " " + weight + " " + tax + " " + shown); // reporting
        if (args.length > 0) {
            check(sum); // failing
        }
    }
}
