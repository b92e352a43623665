import com.google.common.eventbus.*;
import java.io.File;
import java.sql.*;
import java.util.*;
import java.util.concurrent.*;

/** Four leaks at once, beside a database that is innocent. */
public class FourLeaks {
    static final EventBus BUS = new EventBus();
    static final Map<Key, String> PRICES = new HashMap<>();

    static final class Key {
        final int id;
        Key(int id) { this.id = id; }
    }

    static final class View {
        final byte[] pixels = new byte[600];
        @Subscribe public void on(String event) {}
    }

    public static void main(String[] args) throws SQLException {
        Connection database = DriverManager.getConnection("jdbc:h2:mem:x");
        ScheduledExecutorService timer = Executors.newScheduledThreadPool(1, task -> {
            Thread thread = new Thread(task);
            thread.setDaemon(true);
            return thread;
        });
        timer.schedule(() -> {}, 1, TimeUnit.HOURS);
        for (int i = 0; ; i++) {
            if (i % 8 == 0) BUS.register(new View()); // the line
            PRICES.put(new Key(i % 100), "price of " + i + " ".repeat(100)); // the line
            timer.schedule(() -> {}, 2, TimeUnit.HOURS).cancel(false); // the line
            if (i % 2 == 0) new File("nonexistent-upload-file-" + i).deleteOnExit(); // the line
            try (Statement statement = database.createStatement()) {
                statement.executeQuery("select " + i % 50).next();
            }
        }
    }
}
