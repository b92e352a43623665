// The same with IPv4 sockets, where the default is IPv6 sockets with mapped addresses.
// options: -Djava.net.preferIPv4Stack=true
import java.net.StandardProtocolFamily;
import java.nio.channels.SocketChannel;

public class TcpSocketsOverIpv4 extends Loopback {
    public static void main(String[] args) throws Exception {
        TcpSockets.main(args);
        show("IPv6 channel", () -> SocketChannel.open(StandardProtocolFamily.INET6));
    }
}
