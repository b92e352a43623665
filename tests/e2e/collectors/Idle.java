/** Sleeps for so many milliseconds before each of three collections. */
public class Idle {
    public static void main(String[] arguments) throws InterruptedException {
        for (int i = 0; i < 3; i++) {
            Thread.sleep(Long.parseLong(arguments[0]));
            System.gc();
        }
    }
}
