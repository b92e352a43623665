// DatagramSocket and MulticastSocket: boundaries, truncation, connecting, refusal and groups.
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.MulticastSocket;
import java.net.NetworkInterface;
import java.net.SocketAddress;
import java.util.Arrays;

public class Datagrams extends Loopback {
    static Object send(DatagramSocket sender, SocketAddress target, String text) throws Exception {
        sender.send(new DatagramPacket(("--" + text).getBytes(), 2, text.length(), target));
        return "sent";
    }

    static String receive(DatagramSocket receiver, DatagramSocket expectedSender) throws Exception {
        DatagramPacket packet = new DatagramPacket(new byte[9], 1, 8);
        receiver.receive(packet);
        return "'" + new String(packet.getData(), 1, packet.getLength()) + "' from " + packet.getAddress() + " "
            + (packet.getPort() == expectedSender.getLocalPort());
    }

    static void unicast() throws Exception {
        DatagramSocket a = new DatagramSocket(ANY_PORT), b = new DatagramSocket(ANY_PORT);
        for (String text : new String[] {"short", "", "longer than the buffer", "last"})
            send(a, b.getLocalSocketAddress(), text);
        for (int i = 0; i < 4; i++)
            show("received", () -> receive(b, a));
        b.setSoTimeout(20);
        show("silence", () -> receive(b, a));
        show("too long", () -> send(a, b.getLocalSocketAddress(), "x".repeat(66_000)));

        // While b listens to a alone, the kernel refuses what others send to it.
        b.connect(a.getLocalSocketAddress());
        DatagramSocket stranger = new DatagramSocket(ANY_PORT);
        stranger.connect(b.getLocalSocketAddress());
        send(stranger, b.getLocalSocketAddress(), "unwanted");
        show("refused", () -> receive(stranger, b));
        send(b, a.getLocalSocketAddress(), "reply");
        show("from a connected socket", () -> receive(a, b));
        b.disconnect();
        b.setBroadcast(false);
        b.setReceiveBufferSize(10);
        b.setTrafficClass(0x10);
        show("options", () -> Arrays.asList(b.getBroadcast(), a.getBroadcast(), b.getReceiveBufferSize(),
            b.getTrafficClass(), b.getReuseAddress(), b.getLocalAddress()));
    }

    static void multicast() throws Exception {
        NetworkInterface loopback = NetworkInterface.getByInetAddress(HOST);
        InetAddress address = InetAddress.getByAddress(new byte[] {(byte) 239, (byte) 255, 77, 1});
        MulticastSocket member = new MulticastSocket(new InetSocketAddress(address, 0));
        MulticastSocket sender = new MulticastSocket(ANY_PORT);
        InetSocketAddress group = new InetSocketAddress(address, member.getLocalPort());
        show("hops", sender::getTimeToLive);
        sender.setTimeToLive(0);
        sender.setNetworkInterface(loopback);
        show("settings", () -> sender.getTimeToLive() + " " + sender.getNetworkInterface().equals(loopback));
        member.joinGroup(group, loopback);
        send(sender, group, "to all");
        show("member", () -> receive(member, sender));
        member.leaveGroup(group, loopback);
        send(sender, group, "again");
        member.setSoTimeout(20);
        show("after leaving", () -> receive(member, sender));
    }

    public static void main(String[] args) throws Exception {
        unicast();
        multicast();
    }
}
