// Asynchronous channels, whose group has several threads waiting on one selector.
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousChannelGroup;
import java.nio.channels.AsynchronousServerSocketChannel;
import java.nio.channels.AsynchronousSocketChannel;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

public class AsynchronousChannels extends Loopback {
    public static void main(String[] args) throws Exception {
        var group = AsynchronousChannelGroup.withFixedThreadPool(3, Executors.defaultThreadFactory());
        var listener = AsynchronousServerSocketChannel.open(group).bind(ANY_PORT);
        Future<AsynchronousSocketChannel> accepting = listener.accept();
        AsynchronousSocketChannel client = AsynchronousSocketChannel.open(group);
        client.connect(listener.getLocalAddress()).get();
        AsynchronousSocketChannel server = accepting.get();
        for (int round = 0; round < 5; round++) {
            ByteBuffer buffer = ByteBuffer.allocate(20);
            Future<Integer> reading = server.read(buffer);
            client.write(bytes("round " + round)).get();
            show("read", () -> reading.get() + " " + text(buffer));
        }
        Future<Integer> abandoned = client.read(ByteBuffer.allocate(1));
        client.close();
        show("abandoned", abandoned::get);
        show("end", () -> server.read(ByteBuffer.allocate(1)).get());
        var deaf = AsynchronousSocketChannel.open(group).bind(ANY_PORT);
        show("refused", () -> AsynchronousSocketChannel.open(group).connect(deaf.getLocalAddress()).get());
        group.shutdownNow();
        show("ended", () -> group.awaitTermination(1, TimeUnit.MINUTES));
    }
}
