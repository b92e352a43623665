/** What the tests of every framework do. */
class Work {
    int count;

    /** With one thread beside the caller, an addition may be lost. */
    static void add(int others) throws InterruptedException {
        Work work = new Work();
        Thread other = new Thread(() -> {
            if (others > 0) work.count++;
        });
        other.start();
        work.count++;
        other.join();
        if (work.count != 1 + others) throw new AssertionError("<lost> & \"gone\" \033[2J");
    }
}
