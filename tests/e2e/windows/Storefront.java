import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.logging.LogManager;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;
import org.h2.jdbcx.JdbcConnectionPool;

/** Tomcat over H2, with a catalogue of as many megabytes as its argument says, and a slow leak.
 *  It prints its port, and serves until its input ends. */
public class Storefront {
    static final int ACCOUNTS = 2000, ARTICLE_BYTES = 400;

    record Article(String title, int[] prices) {}

    static final class Checkout {
        final Map<String, String> pending = new ConcurrentHashMap<>();

        void pay(String order, boolean declined) {
            pending.put(order, order.repeat(60));
            if (declined)
                return;
            pending.remove(order);
        }
    }

    static final class Front extends HttpServlet {
        private static final long serialVersionUID = 1;
        final transient Map<Integer, Article> catalogue = new HashMap<>();
        final transient Checkout checkout = new Checkout();
        final transient JdbcConnectionPool database = JdbcConnectionPool.create("jdbc:h2:./accounts", "", "");

        Front(int megabytes) throws SQLException {
            Random random = new Random(1);
            for (int i = 0; i < (long) megabytes * (1 << 20) / ARTICLE_BYTES; i++) {
                int[] prices = new int[58];
                prices[i % prices.length] = random.nextInt();
                catalogue.put(i, new Article("article " + Long.toHexString(random.nextLong()) + " of shelf " + i, prices));
            }
            try (Connection connection = database.getConnection(); Statement statement = connection.createStatement()) {
                statement.execute("create table account(id int primary key, spent bigint) as "
                    + "select x - 1, 0 from system_range(1, " + ACCOUNTS + ")");
            }
        }

        long charge(int account, int price) throws SQLException {
            try (Connection connection = database.getConnection();
                 PreparedStatement update = connection.prepareStatement("update account set spent = spent + ? where id = ?");
                 PreparedStatement query = connection.prepareStatement("select spent from account where id = ?")) {
                update.setInt(1, price);
                update.setInt(2, account);
                update.executeUpdate();
                query.setInt(1, account);
                try (ResultSet row = query.executeQuery()) {
                    row.next();
                    return row.getLong(1);
                }
            }
        }

        @Override
        protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
            int order = Integer.parseInt(request.getParameter("order"));
            Article article = catalogue.get((int) (order * 7919L % catalogue.size()));
            checkout.pay("order-" + order, order % 10 == 0);
            try {
                response.getWriter().print(article.title + ": " + charge(order % ACCOUNTS, ++article.prices[0]) + " spent.");
            } catch (SQLException e) {
                throw new IOException(e);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        LogManager.getLogManager().reset();
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir(".");
        Connector connector = new Connector();
        connector.setProperty("address", "127.0.0.1");
        connector.setProperty("maxKeepAliveRequests", "-1");
        connector.setPort(0);
        tomcat.setConnector(connector);
        Tomcat.addServlet(tomcat.addContext("", null), "front", new Front(Integer.parseInt(args[0]))).addMapping("/*");
        tomcat.start();
        System.out.println(connector.getLocalPort());
        System.in.readAllBytes();
        System.exit(0);
    }
}
