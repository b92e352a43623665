import java.nio.file.Files;
import java.nio.file.Path;

/** Two threads sell a ticket each, `racy` or `locked`. The file that it is given, or `-`, says how many that makes. */
public class Tickets {
    static class Counter {
        int sold;

        void sell(boolean locks) {
            synchronized (locks ? this : new Object()) {
                sold++;
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        int expected = Integer.parseInt(arguments[0].equals("-") ? new String(System.in.readAllBytes())
                                                                 : Files.readString(Path.of(arguments[0])));
        boolean locks = arguments[1].equals("locked");
        Counter counter = new Counter();
        Thread other = new Thread(() -> counter.sell(locks));
        other.start();
        counter.sell(locks);
        other.join();
        if (counter.sold != expected)
            throw new AssertionError("sold " + counter.sold + " of " + expected);
        System.out.println("the key is " + System.getenv("REPRISE_KEY"));
    }
}
