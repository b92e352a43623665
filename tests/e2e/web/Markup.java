import java.util.ArrayList;
import java.util.List;

/** Puts its argument wherever a program can put text. The test renames the class Placeholder... to markup as well. */
public final class Markup {
    static final List<Object> kept = new ArrayList<>();
    static String text;
    static Long wide = Long.MAX_VALUE - 2;

    public static void main(String[] arguments) throws InterruptedException {
        text = arguments[0];
        Thread.currentThread().setName(text);
        Thread other = new Thread(new PlaceholderOfTheSameLength__(), text);
        other.start();
        new PlaceholderOfTheSameLength__().run();
        other.join();
        for (int i = 0; i < 20000; i++) {
            kept.add(new PlaceholderOfTheSameLength__());
        }
        System.out.println(text);
        throw new IllegalStateException(text);
    }
}

final class PlaceholderOfTheSameLength__ implements Runnable {
    static int runs;
    long first, second, third;

    @Override
    public void run() {
        runs++;
    }
}
