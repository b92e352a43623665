import com.sun.jna.Callback;
import com.sun.jna.Library;
import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;

/** Uses JNA, with a call back from C, and SQLite, with a function in Java. */
public class RealLibraries {
    public interface Order extends Callback {
        int invoke(Pointer left, Pointer right);
    }

    public interface C extends Library {
        long strtol(String text, Pointer end, int base);
        void qsort(Pointer items, long count, long size, Order order);
    }

    public static void main(String[] arguments) throws Exception {
        C c = Native.load("c", C.class);
        Memory items = new Memory(16);
        items.write(0, new int[] {3, 1, 4, 2}, 0, 4);
        c.qsort(items, 4, 4, (left, right) -> left.getInt(0) - right.getInt(0));
        System.out.println(Arrays.toString(items.getIntArray(0, 4)) + " " + items.getByteBuffer(0, 16).getInt(12));
        System.out.println(c.strtol("99999999999999999999", null, 10) + " " + Native.getLastError());

        try (Connection connection = DriverManager.getConnection("jdbc:sqlite::memory:");
                Statement statement = connection.createStatement()) {
            org.sqlite.Function.create(connection, "twice", new org.sqlite.Function() {
                @Override protected void xFunc() throws SQLException { result(value_text(0).repeat(2)); }
            });
            statement.execute("create table t(n integer primary key, s)");
            statement.execute("insert into t values (1, 'a'), (2, 'b')");
            for (ResultSet rows = statement.executeQuery("select n, twice(s) from t"); rows.next();)
                System.out.println(rows.getInt(1) + " " + rows.getString(2));
            statement.execute("insert into t values (1, 'c')");
        } catch (SQLException refusal) {
            System.out.println(refusal.getMessage());
        }
    }
}
