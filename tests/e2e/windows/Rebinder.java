import java.net.InetAddress;
import java.net.ServerSocket;

/** Fails if another process holds on to a port that it has closed, and counts children that it did not start. */
public class Rebinder {
    public static void main(String[] args) throws Exception {
        ServerSocket server = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.77"));
        long children = 0;
        for (long round = 0, end = System.nanoTime() + 3_000_000_000L; System.nanoTime() < end; round++) {
            server.close();
            server = new ServerSocket(server.getLocalPort(), 1, server.getInetAddress());
            if (round % 200 == 0)
                children += ProcessHandle.current().children().count();
        }
        System.out.println(children + " children");
    }
}
