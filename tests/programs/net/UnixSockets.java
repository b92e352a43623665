// Unix domain sockets, with the peer's credentials and a listener whose queue is full.
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import jdk.net.ExtendedSocketOptions;

public class UnixSockets extends Loopback {
    static SocketChannel open() throws Exception {
        return SocketChannel.open(StandardProtocolFamily.UNIX);
    }

    public static void main(String[] args) throws Exception {
        UnixDomainSocketAddress address = UnixDomainSocketAddress.of("listener");
        show("absent", () -> SocketChannel.open(address));
        show("too long", () -> open().bind(UnixDomainSocketAddress.of("x".repeat(107))));
        ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address, 1);
        show("taken", () -> open().bind(address));
        // HotSpot's message here is that of some earlier failure.
        show("no peer", () -> outcome(() -> open().getOption(ExtendedSocketOptions.SO_PEERCRED)).split(":")[0]);

        SocketChannel client = open().bind(UnixDomainSocketAddress.of("y".repeat(106)));
        client.connect(address);
        SocketChannel server = listener.accept();
        ByteBuffer buffer = ByteBuffer.allocate(10);
        show("ends", () -> server.getLocalAddress() + " " + server.getRemoteAddress());
        show("message", () -> client.write(bytes("hello")) + " " + server.read(buffer) + " " + text(buffer));
        show("peer", () -> server.getOption(ExtendedSocketOptions.SO_PEERCRED));

        SocketChannel[] queued = {SocketChannel.open(address), SocketChannel.open(address)};
        show("full", () -> ((SocketChannel) open().configureBlocking(false)).connect(address));
        Thread patient = new Thread(() -> show("patient", () -> SocketChannel.open(address).isConnected()));
        patient.start();
        Thread.sleep(20);
        String unnamed = "'" + listener.accept().getRemoteAddress() + "'";
        patient.join();
        show("unnamed", () -> unnamed + " " + queued[0].isConnected());
        listener.close();
        show("closed", () -> SocketChannel.open(address));
        Files.delete(address.getPath());
        Files.delete(((UnixDomainSocketAddress) client.getLocalAddress()).getPath());
    }
}
