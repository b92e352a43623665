import java.sql.*;
import java.util.*;

/** No leak: four hundred queries fetch a few rows from H2, and then one fetches five million. */
public class QueryWithoutLimit {
    record Row(long id, String name) {}

    static List<Row> find(Connection database, int count) throws SQLException {
        List<Row> rows = new ArrayList<>();
        String query = "select x, repeat('n', 60) || x from system_range(1, " + count + ")";
        try (Statement statement = database.createStatement(); ResultSet result = statement.executeQuery(query)) { // the line
            while (result.next()) rows.add(new Row(result.getLong(1), result.getString(2)));
        }
        return rows;
    }

    public static void main(String[] args) throws SQLException {
        Connection database = DriverManager.getConnection("jdbc:h2:mem:x");
        for (int i = 0; i < 600; i++) find(database, i == 400 ? 5_000_000 : 50 + i % 20);
    }
}
