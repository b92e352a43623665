/** Takes a number of threads and how often each yields; a yield is about one event. */
public final class Turns {
    static Object last;

    public static void main(String[] arguments) throws InterruptedException {
        int turns = Integer.parseInt(arguments[1]);
        Thread[] threads = new Thread[Integer.parseInt(arguments[0])];
        for (int i = 0; i < threads.length; i++) {
            threads[i] = new Thread(() -> {
                for (int turn = 0; turn < turns; turn++) {
                    last = new byte[200];
                    Thread.yield();
                }
            }, "turner-".concat(Integer.toString(i)));
            threads[i].start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }
}
