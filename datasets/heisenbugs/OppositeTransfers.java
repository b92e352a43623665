import java.util.concurrent.locks.ReentrantLock;

/** Two transfers lock the same two accounts in opposite orders. buggy: a deadlock on two
 *  ReentrantLocks. fixed: the lower number is locked first. */
public class OppositeTransfers {
    static final ReentrantLock[] locks = {new ReentrantLock(), new ReentrantLock()};
    static final int[] balances = {100, 100};

    static void transfer(int from, int to, boolean fixed) {
        int outer = fixed ? Math.min(from, to) : from, inner = from + to - outer;
        locks[outer].lock();
        locks[inner].lock();
        balances[from] -= 10;
        balances[to] += 10;
        locks[inner].unlock();
        locks[outer].unlock();
    }

    public static void main(String[] args) throws Exception {
        boolean fixed = args[0].equals("fixed");
        Thread out = new Thread(() -> transfer(0, 1, fixed), "out");
        out.start();
        Thread back = new Thread(() -> transfer(1, 0, fixed), "back");
        back.start();
        out.join();
        back.join();
        if (balances[0] != 100) throw new IllegalStateException("money was lost");
        System.out.println("ok");
    }
}
