// The socket implementations from before Java 13.
// options: -Djdk.net.usePlainSocketImpl=true -Djdk.net.usePlainDatagramSocketImpl=true
public class PlainSockets {
    public static void main(String[] args) throws Exception {
        TcpSockets.main(args);
        Datagrams.main(args);
        BlockedCalls.sockets();
    }
}
