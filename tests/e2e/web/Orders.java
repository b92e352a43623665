import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;

/** A service with something for every view: threads in all states, a race, output, and a leak. Takes a number of orders. */
public final class Orders {
    record Order(int number, String customer, byte[] payload) {}

    static final class Audit {
        static final Map<Integer, Order> trail = new HashMap<>();

        static synchronized void note(Order order) {
            checksum(order.payload());
            if (order.number() % 5 == 0) {
                trail.put(order.number(), order);
            }
        }
    }

    private static final Queue<Order> pending = new ArrayDeque<>();
    private static int shipped;

    static int checksum(byte[] bytes) {
        int sum = 0;
        for (int i = 0; i < bytes.length; i += 16) {
            sum = sum * 31 + bytes[i];
        }
        return sum;
    }

    static Order receive(int number) {
        return new Order(number, "customer-" + number % 97, new byte[2048]);
    }

    static String invoice(Order order) {
        return new StringBuilder("Invoice ").append(order.number()).append(" for ").append(order.customer()).toString();
    }

    static void work() {
        while (true) {
            Order order;
            synchronized (pending) {
                while ((order = pending.poll()) == null) {
                    pending.notifyAll();
                    try {
                        pending.wait();
                    } catch (InterruptedException stopped) {
                        return;
                    }
                }
            }
            invoice(order);
            Audit.note(order);
            shipped++;
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        List<Thread> workers = new ArrayList<>();
        for (int i = 1; i <= 4; i++) {
            Thread worker = new Thread(Orders::work, "worker-" + i);
            worker.setDaemon(true);
            worker.start();
            workers.add(worker);
        }
        for (int number = 0, count = Integer.parseInt(arguments[0]); number < count;) {
            List<Order> batch = new ArrayList<>();
            while (batch.size() < 600) {
                batch.add(receive(number++));
            }
            System.out.println("received " + number + " orders");
            synchronized (pending) {
                pending.addAll(batch);
                pending.notifyAll();
                while (!pending.isEmpty()) {
                    pending.wait();
                }
            }
        }
    }
}
