/** A consumer waits under "if", so it takes any return from wait() for a delivery. buggy: exit 1
 *  after a spurious wake-up. fixed: "while". */
public class WaitWithoutLoop {
    String letter;

    synchronized String take(boolean fixed) throws InterruptedException {
        if (letter == null) wait();
        while (fixed && letter == null) wait();
        return letter;
    }

    synchronized void put(String text) {
        letter = text;
        notify();
    }

    public static void main(String[] args) throws Exception {
        WaitWithoutLoop box = new WaitWithoutLoop();
        new Thread(() -> box.put("hello"), "postman").start();
        if (box.take(args[0].equals("fixed")) == null) throw new IllegalStateException("the box was empty");
        System.out.println("ok");
    }
}
