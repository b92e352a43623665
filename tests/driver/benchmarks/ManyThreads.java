/** As many switches as FewThreads makes, among 10,000 threads. */
public class ManyThreads {
    public static void main(String[] args) throws InterruptedException {
        FewThreads.ring(10_000, Integer.parseInt(args[0]));
    }
}
