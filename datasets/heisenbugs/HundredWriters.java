/** A hundred writers each store to two fields. The checker sees them differ only if it runs between
 *  one writer's two stores, before any writer has finished. buggy: exit 1. fixed: a lock. */
public class HundredWriters {
    static int first, second;
    static boolean sawHalf;

    static void write() {
        first = 1;
        second = 1;
    }

    static void check() { sawHalf = first == 1 && second == 0; }

    static Thread thread(String name, boolean locks, Runnable body) {
        return new Thread(() -> {
            synchronized (locks ? HundredWriters.class : new Object()) {
                body.run();
            }
        }, name);
    }

    public static void main(String[] args) throws Exception {
        boolean fixed = args[0].equals("fixed");
        Thread[] threads = new Thread[101];
        for (int i = 0; i < 100; i++) threads[i] = thread("writer-" + i, fixed, HundredWriters::write);
        threads[100] = thread("checker", fixed, HundredWriters::check);
        for (Thread thread : threads) thread.start();
        for (Thread thread : threads) thread.join();
        if (sawHalf) throw new IllegalStateException("the checker saw one store without the other");
        System.out.println("ok");
    }
}
