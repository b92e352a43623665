// Looking up localhost, and the loopback interface.
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.Arrays;
import java.util.Collections;

public class Addresses extends Loopback {
    public static void main(String[] args) throws Exception {
        show("localhost", () -> Arrays.toString(InetAddress.getAllByName("localhost")));
        show("its name", () -> InetAddress.getByAddress(HOST.getAddress()).getHostName());
        NetworkInterface loopback = NetworkInterface.getByInetAddress(HOST);
        show("interface", () -> Arrays.asList(loopback, loopback.getIndex(), loopback.isUp(), loopback.isLoopback(),
            loopback.isPointToPoint(), loopback.supportsMulticast(), loopback.isVirtual(), loopback.getMTU(),
            loopback.getHardwareAddress(), loopback.getParent(), loopback.getInterfaceAddresses(),
            Collections.list(loopback.getInetAddresses())));
        show("found again", () -> loopback.equals(NetworkInterface.getByName(loopback.getName()))
            && loopback.equals(NetworkInterface.getByIndex(loopback.getIndex()))
            && NetworkInterface.networkInterfaces().anyMatch(loopback::equals));
        show("absent", () -> NetworkInterface.getByName("no such") + " " + NetworkInterface.getByIndex(1 << 30));
        show("no inherited channel", System::inheritedChannel);
    }
}
