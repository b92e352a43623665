// DatagramChannel in each protocol family that the loopback interface has, with sources of multicast groups.
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.MembershipKey;

public class DatagramChannels extends Loopback {
    static void exchange(StandardProtocolFamily family, InetAddress host) throws Exception {
        DatagramChannel a = DatagramChannel.open(family).bind(new InetSocketAddress(host, 0));
        DatagramChannel b = DatagramChannel.open(family).bind(new InetSocketAddress(host, 0));
        ByteBuffer buffer = ByteBuffer.allocateDirect(16);
        show("sent", () -> a.send(bytes("hello"), b.getLocalAddress()));
        show("received", () -> b.receive(buffer).equals(a.getLocalAddress()) + " " + text(buffer));
        a.connect(b.getLocalAddress());
        b.connect(a.getLocalAddress());
        show("written", () -> a.write(new ByteBuffer[] {bytes("one "), bytes("two")}) + " " + a.write(bytes("three")));
        ByteBuffer[] parts = {ByteBuffer.allocate(2), ByteBuffer.allocate(20)};
        show("scattered", () -> b.read(parts) + " " + text(parts[0]) + "|" + text(parts[1]));
        show("read", () -> b.read(buffer.clear()) + " " + text(buffer));
        b.disconnect().configureBlocking(false);
        show("nothing", () -> b.receive(buffer.clear()));
    }

    static void join(StandardProtocolFamily family, InetAddress host, NetworkInterface loopback) throws Exception {
        InetAddress group = InetAddress.getByName(host instanceof Inet6Address ? "ff11::77" : "239.255.77.2");
        try (DatagramChannel channel = DatagramChannel.open(family)) {
            channel.setOption(StandardSocketOptions.IP_MULTICAST_IF, loopback);
            channel.setOption(StandardSocketOptions.IP_MULTICAST_LOOP, false);
            show("settings", () -> channel.getOption(StandardSocketOptions.IP_MULTICAST_IF).equals(loopback) + " "
                + channel.getOption(StandardSocketOptions.IP_MULTICAST_LOOP) + " "
                + channel.getOption(StandardSocketOptions.IP_MULTICAST_TTL));
            MembershipKey key = channel.join(group, loopback);
            show("blocked", () -> key.block(host).unblock(host).isValid());
            key.drop();
            show("one source", () -> {
                MembershipKey narrow = channel.join(group, loopback, host);
                narrow.drop();
                return narrow.isValid();
            });
        }
    }

    public static void main(String[] args) throws Exception {
        NetworkInterface loopback = NetworkInterface.getByInetAddress(HOST);
        for (String literal : new String[] {"127.0.0.1", "::1"}) {
            InetAddress host = InetAddress.getByName(literal);
            var family = host instanceof Inet6Address ? StandardProtocolFamily.INET6 : StandardProtocolFamily.INET;
            if (NetworkInterface.getByInetAddress(host) != null) {
                exchange(family, host);
                join(family, host, loopback);
            }
        }
    }
}
