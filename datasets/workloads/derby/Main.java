import java.io.File;
import java.nio.file.*;
import java.sql.*;
import java.util.*;

/** Derby, which compiles each SQL statement to a class, creates a database on disk, fills it and queries it. */
public class Main {
    static void print(Statement statement, String query) throws SQLException {
        try (ResultSet rows = statement.executeQuery(query)) {
            while (rows.next()) System.out.println(rows.getString(1) + " " + rows.getString(2));
        }
    }

    static void work(Connection connection, int rows) throws SQLException {
        connection.setAutoCommit(false);
        Statement statement = connection.createStatement();
        statement.execute("create table readings (id int primary key, station varchar(12), level decimal(7, 2))");
        PreparedStatement insert = connection.prepareStatement("insert into readings values (?, ?, ?)");
        Random random = new Random(1);
        for (int id = 0; id < rows; id++) {
            insert.setInt(1, id);
            insert.setString(2, "station " + random.nextInt(20));
            insert.setBigDecimal(3, java.math.BigDecimal.valueOf(random.nextInt(100_000), 2));
            insert.executeUpdate();
        }
        connection.commit();
        statement.executeUpdate("delete from readings where level < 200");
        connection.rollback();
        print(statement, "select station, sum(level) from readings group by station order by 2 desc fetch first 3 rows only");
        print(statement, "select count(*), max(b.level - a.level) from readings a join readings b on b.id = a.id + 1");
        connection.commit();
    }

    public static void main(String[] args) throws Exception {
        Path home = Files.createTempDirectory("derby");
        System.setProperty("derby.system.home", home.toString());
        System.setProperty("derby.system.durability", "test"); // no waiting for the disk
        try (Connection connection = DriverManager.getConnection("jdbc:derby:weather;create=true")) {
            work(connection, 500 * (args.length > 0 ? Integer.parseInt(args[0]) : 1));
        }
        try {
            DriverManager.getConnection("jdbc:derby:;shutdown=true");
        } catch (SQLException e) {
            System.out.println("shut down with state " + e.getSQLState());
        }
        Files.walk(home).sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
    }
}
