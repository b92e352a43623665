/** Has one data race at its start, one at its end, and one all along. */
public class Phases {
    static int early, always, late;
    static Object made;

    static void race(Runnable action) throws InterruptedException {
        Thread other = new Thread(action);
        other.start();
        action.run();
        other.join();
    }

    public static void main(String[] args) throws InterruptedException {
        race(() -> early++);
        for (int round = 0; round < 20; round++) {
            race(() -> always++);
            long sum = 0;
            for (int i = 0; i < 1_000_000; i++)
                sum += i;
            made = new byte[1_000_000 + (int) sum % 2];
        }
        race(() -> late++);
    }
}
