import java.nio.file.*;
import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import org.apache.zookeeper.*;
import org.apache.zookeeper.server.quorum.*;

/** Three peers in one process. What is written through one is read through another, which needs a sync first. */
public class ZooKeeperStaleRead {
    static final int CLIENT_PORTS = 23870, QUORUM_PORTS = 23880, ELECTION_PORTS = 23890;

    static void startPeer(int id, Path folder) throws Exception {
        Files.writeString(Files.createDirectory(folder).resolve("myid"), Integer.toString(id));
        Properties settings = new Properties();
        settings.put("tickTime", "2000");
        settings.put("initLimit", "10");
        settings.put("syncLimit", "5");
        settings.put("dataDir", folder.toString());
        for (int peer = 1; peer <= 3; peer++)
            settings.put("server." + peer, "127.0.0.1:" + (QUORUM_PORTS + peer) + ":" + (ELECTION_PORTS + peer)
                + ";127.0.0.1:" + (CLIENT_PORTS + peer));
        QuorumPeerConfig config = new QuorumPeerConfig();
        config.parseProperties(settings);
        Thread thread = new Thread(() -> {
            try {
                new QuorumPeerMain().runFromConfig(config);
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }, "peer" + id);
        thread.setDaemon(true);
        thread.start();
    }

    static ZooKeeper connect(int peer) throws Exception {
        CountDownLatch connected = new CountDownLatch(1);
        ZooKeeper client = new ZooKeeper("127.0.0.1:" + (CLIENT_PORTS + peer), 30000, event -> {
            if (event.getState() == Watcher.Event.KeeperState.SyncConnected) connected.countDown();
        });
        connected.await();
        return client;
    }

    public static void main(String[] args) throws Exception {
        System.setProperty("zookeeper.admin.enableServer", "false");
        System.setProperty("zookeeper.jmx.log4j.disable", "true");
        System.setProperty("zookeeper.preAllocSize", "64");
        Path root = Files.createTempDirectory("zookeeper");
        for (int id = 1; id <= 3; id++) startPeer(id, root.resolve("peer" + id));
        ZooKeeper writer = connect(1), reader = connect(2);
        writer.create("/lock", new byte[1], ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
        if (args[0].equals("fixed")) {
            CountDownLatch synced = new CountDownLatch(1);
            reader.sync("/lock", (code, path, context) -> synced.countDown(), null);
            synced.await();
        }
        if (reader.exists("/lock", false) == null) throw new AssertionError("stale read");
        System.exit(0);
    }
}
