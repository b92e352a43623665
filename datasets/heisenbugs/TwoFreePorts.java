import java.net.*;

/** Two servers get their ports from probes that are closed again. fixed: each takes any port itself. */
public class TwoFreePorts {
    static ServerSocket listen(int port) throws Exception {
        return new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
    }

    static int freePort() throws Exception {
        try (ServerSocket probe = listen(0)) {
            return probe.getLocalPort();
        }
    }

    public static void main(String[] args) throws Exception {
        boolean fixed = args[0].equals("fixed");
        int first = fixed ? 0 : freePort(), second = fixed ? 0 : freePort();
        try (ServerSocket web = listen(first); ServerSocket admin = listen(second)) {
            System.out.println("ok");
        }
    }
}
