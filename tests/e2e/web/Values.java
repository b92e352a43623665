import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Holds values of every kind, looks for a class that is not there, and races on an element. */
public final class Values {
    enum Size {
        SMALL,
        LARGE;

        final String name = name().toLowerCase(Locale.ROOT);
    }

    static final Values kept = new Values();
    static final int[] cells = new int[9];

    final String essay = "word ".repeat(100);
    final char[] blank = new char[300];
    final char letter = 'q';
    final Integer boxed = 12345;
    final Character sign = '\n';
    final Size size = Size.LARGE;
    final List<long[]> many = new ArrayList<>();

    public static void main(String[] arguments) throws InterruptedException {
        for (int i = 0; i < 3000; i++) {
            kept.many.add(new long[40]);
        }
        try {
            Class.forName("no.such.Driver");
        } catch (ClassNotFoundException expected) {
            System.out.println("no driver");
        }
        Thread other = new Thread(() -> cells[7]++, "other");
        other.start();
        cells[7]++;
        other.join();
        System.out.println("done");
    }
}
