import java.util.concurrent.CountDownLatch;

/** With one carrier, virtual threads that never block run one after the other, as they were started, and the code has
 *  come to rely on it. buggy: the query runs before the schema is there. fixed: it waits for the schema. */
public class StartOrder {
    static volatile String schema;

    public static void main(String[] args) throws Exception {
        CountDownLatch migrated = new CountDownLatch(1);
        Thread migration = Thread.ofVirtual().name("migration").start(() -> {
            schema = "orders";
            migrated.countDown();
        });
        Thread query = Thread.ofVirtual().name("query").start(() -> {
            try {
                if (args[0].equals("fixed")) migrated.await();
            } catch (InterruptedException stopped) {
                return;
            }
            if (schema == null) throw new IllegalStateException("no such table");
        });
        migration.join();
        query.join();
        System.out.println("ok");
    }
}
