import java.util.ArrayList;
import java.util.List;

/** Puts characters that steer a terminal into every kind of name. It races, and then fails or runs out of memory. */
public class Disguised {
    static final String MASK = "\u202e\u2066\u200b\u2028\u009b\u00ad\u3164\udb40\udc41\033[2J";
    static final String LABEL = "\u017cub\u0159 \u05d0\u4e2d" + MASK;

    /** The test replaces each QQQ in the class files with an override, which javac would drop from a name. */
    static class HoardQQQ implements Runnable {
        static final List<Object> keptQQQ = new ArrayList<>();
        static int countQQQ;

        @Override
        public void run() {
            countQQQ++;
        }

        static void fillQQQ() {
            while (true)
                keptQQQ.add(new HoardQQQ[1000]);
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        Thread.currentThread().setName("main" + MASK + "\0\nforged line");
        Thread other = new Thread(new HoardQQQ(), "other" + MASK);
        other.start();
        new HoardQQQ().run();
        other.join();
        if (arguments[0].equals("leak"))
            HoardQQQ.fillQQQ();
        if (HoardQQQ.countQQQ != 2)
            throw new IllegalStateException(LABEL);
    }
}
