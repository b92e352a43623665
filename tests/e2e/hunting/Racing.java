import java.util.ArrayList;
import java.util.List;

/** Races on objects that their thread has just made, and accesses that only look like races. Argument: METHOD. */
public class Racing {
    static class Box {
        int value;
        byte left, right;
    }

    static volatile Object safe;
    static Object plain;

    /** The second starts first, so nothing but what they do orders them. */
    static void oneAfterTheOther(Runnable first, Runnable second) throws InterruptedException {
        Thread later = new Thread(() -> {
            try {
                Thread.sleep(200);
            } catch (InterruptedException unexpected) {
                throw new IllegalStateException(unexpected);
            }
            second.run();
        });
        later.start();
        first.run();
        later.join();
    }

    /** Often enough to be compiled. */
    static void repeat(Runnable step) {
        for (int i = 0; i < 2000; i++) step.run();
    }

    static void filledLate() throws Exception {
        oneAfterTheOther(() -> repeat(() -> {
            int[] numbers = new int[2];
            safe = numbers;
            numbers[1] = 1;
        }), () -> plain = ((int[]) safe)[1]);
    }

    static void addedLate() throws Exception {
        oneAfterTheOther(() -> repeat(() -> {
            List<String> list = new ArrayList<>();
            safe = List.of(list);
            list.add("a");
        }), () -> plain = ((List<?>) ((List<?>) safe).get(0)).size());
    }

    static void publishedPlainly() throws Exception {
        oneAfterTheOther(() -> repeat(() -> {
            Box box = new Box();
            box.value = 1;
            plain = box;
        }), () -> safe = ((Box) plain).value);
    }

    static void filledInTime() throws Exception {
        oneAfterTheOther(() -> repeat(() -> safe = new int[] {1, 2}), () -> plain = ((int[]) safe)[1]);
    }

    static void neighbours() throws Exception {
        Box box = new Box();
        byte[] bytes = new byte[2];
        box.value = 1;
        oneAfterTheOther(() -> bytes[0] = box.left = 1, () -> bytes[1] = box.right = (byte) box.value);
    }

    static void comparedInPart() throws Exception {
        byte[] ours = new byte[100], theirs = new byte[100];
        theirs[20] = 1;
        oneAfterTheOther(() -> java.util.Arrays.mismatch(ours, theirs), () -> ours[90] = 1);
    }

    /** Later objects take the places of those that the other thread wrote. */
    static void addressesRecur() throws Exception {
        Runnable churn = () -> {
            repeat(() -> new Box().right++);
            System.gc();
        };
        oneAfterTheOther(churn, churn);
    }

    public static void main(String[] arguments) throws Exception {
        Racing.class.getDeclaredMethod(arguments[0]).invoke(null);
    }
}
