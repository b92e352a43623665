import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;

/** Writes to an ensemble for a minute. Then each server must have every write that was acknowledged or seen. */
public class Checker {
    static final int SESSION_MILLIS = 30_000;

    static ZooKeeper connect(String servers) throws Exception {
        return new ZooKeeper(servers, SESSION_MILLIS, event -> {});
    }

    static Set<String> keysOn(String server) throws Exception {
        for (;; Thread.sleep(500))
            try (ZooKeeper client = connect(server)) {
                // A write comes back only once this server has all that was committed before it.
                client.setData("/", new byte[0], -1);
                return new HashSet<>(client.getChildren("/", false));
            } catch (KeeperException.ConnectionLossException | KeeperException.SessionExpiredException away) {
                // Ask again.
            }
    }

    public static void main(String[] servers) throws Exception {
        Set<String> acknowledged = ConcurrentHashMap.newKeySet();
        ZooKeeper client = connect(String.join(",", servers));
        for (int i = 0; i < 60; i++) {
            if (!client.getState().isAlive())
                client = connect(String.join(",", servers));
            String key = "key" + i;
            client.create("/" + key, new byte[0], ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT, (code, path, context, name) -> {
                if (code == KeeperException.Code.OK.intValue())
                    acknowledged.add(key);
            }, null);
            Thread.sleep(1000);
        }
        client.close();

        Set<String> expected = new HashSet<>(acknowledged);
        for (String server : servers) {
            Set<String> keys = keysOn(server), missing = new HashSet<>(expected);
            missing.removeAll(keys);
            if (!missing.isEmpty())
                throw new IllegalStateException(server + " has lost " + missing);
            expected.addAll(keys);
        }
        System.exit(0);
    }
}
