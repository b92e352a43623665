import java.sql.*;

/** Two connections read a balance and write it back, which READ COMMITTED does not keep apart. */
public class H2LostUpdate {
    static final String URL = "jdbc:h2:mem:bank";

    static int balance(Statement statement, String lock) throws SQLException {
        try (ResultSet row = statement.executeQuery("SELECT balance FROM account WHERE id = 1" + lock)) {
            row.next();
            return row.getInt(1);
        }
    }

    static void deposit(Connection connection, String lock) {
        try (Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            int balance = balance(statement, lock);
            statement.executeUpdate("UPDATE account SET balance = " + (balance + 10) + " WHERE id = 1");
            connection.commit();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] args) throws Exception {
        String lock = args[0].equals("buggy") ? "" : " FOR UPDATE";
        Connection first = DriverManager.getConnection(URL), second = DriverManager.getConnection(URL);
        Statement statement = DriverManager.getConnection(URL).createStatement();
        statement.execute("CREATE TABLE account (id INT PRIMARY KEY, balance INT); INSERT INTO account VALUES (1, 0)");
        Thread ann = new Thread(() -> deposit(first, lock), "ann"), bob = new Thread(() -> deposit(second, lock), "bob");
        ann.start();
        bob.start();
        ann.join();
        bob.join();
        if (balance(statement, "") != 20) throw new AssertionError("a deposit was lost");
    }
}
