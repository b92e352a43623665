/** Two threads with one name lose an update. With an argument it fails whatever they do. */
public final class Twins {
    static int count;

    static void add() {
        int seen = count;
        count = seen + 1;
    }

    static void check(int expected) {
        if (count != expected) {
            throw new IllegalStateException("the count is wrong");
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        Thread first = new Thread(Twins::add, "twin"), second = new Thread(Twins::add, "twin");
        first.start();
        second.start();
        first.join();
        second.join();
        check(2 + arguments.length);
    }
}
