/** A test gives its worker 20 ms, which is nearly always enough. buggy: exit 1 when the worker is
 *  held up for longer. fixed: the test joins it. */
public class SleepInsteadOfJoin {
    static volatile int result;

    public static void main(String[] args) throws Exception {
        Thread worker = new Thread(() -> result = 42, "worker");
        worker.start();
        if (args[0].equals("fixed")) worker.join(); else Thread.sleep(20);
        if (result != 42) throw new IllegalStateException("the worker had not finished");
        System.out.println("ok");
    }
}
