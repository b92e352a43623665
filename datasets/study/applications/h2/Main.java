import java.sql.*;
import java.util.Random;

/** H2 keeps a table in memory, and rewrites its rows at random. What is alive grows, and then stays level. */
public class Main {
    public static void main(String[] args) throws SQLException {
        int rows = 26_000;
        try (Connection db = DriverManager.getConnection("jdbc:h2:mem:shop"); Statement sql = db.createStatement()) {
            sql.execute("create table product (id int primary key, description varchar)");
            PreparedStatement insert = db.prepareStatement("insert into product values (?, ?)");
            for (int id = 0; id < rows; id++) {
                insert.setInt(1, id);
                insert.setString(2, "n".repeat(4000) + id);
                insert.executeUpdate();
            }
            PreparedStatement update = db.prepareStatement("update product set description = ? where id = ?");
            Random random = new Random(1);
            long changed = 0;
            for (int i = 0; i < 14_000; i++) {
                update.setString(1, "y".repeat(4000) + i);
                update.setInt(2, random.nextInt(rows));
                changed += update.executeUpdate();
            }
            System.out.println(changed + " rows changed");
        }
    }
}
